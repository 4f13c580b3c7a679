"""What the calls return. Each class has the fields of one message of the schema, and times are in seconds."""

import base64
import html
from collections.abc import Callable, Mapping, MutableSequence
from dataclasses import dataclass, fields
from functools import cache
from operator import attrgetter
from typing import Any, ClassVar, Literal, TypeVar

from . import _drawing
from ._board import Board
from ._move import Cell, Click, Move
from ._requests import Layout, Metric, Notation
from ._schema import Message, enum_words, message_class

T = TypeVar("T")

# The most characters of a solution that its caption shows.
_CAPTION_MOVES = 400


@dataclass(frozen=True, kw_only=True)
class Solution:
    """A solution and what is proven about it. In a notebook it plays its moves."""

    length: int
    """The number of moves, as `metric` counts them."""
    lower_bound: int
    """No solution is shorter than this."""
    optimal: bool
    """True exactly when `lower_bound` equals `length`."""
    moves: str
    """The moves, written in `notation`."""
    notation: Notation
    metric: Metric
    nodes: int
    """The search nodes generated."""
    elapsed: float
    cached: bool
    """Whether the answer came from the cache, with no search."""

    # Where it starts and ends, as the bytes of a CheckRequest. It is no field, so that it makes no column.
    _problem: ClassVar[bytes] = b""

    def _repr_html_(self) -> str:
        quality = "optimal" if self.optimal else f"and none has fewer than {self.lower_bound}"
        moves = self.moves if len(self.moves) <= _CAPTION_MOVES else self.moves[:_CAPTION_MOVES] + "…"
        caption = f"{self.length} move{'s' * (self.length != 1)}, {quality}"
        text = f'<p>{caption}<br><code style="overflow-wrap: anywhere">{html.escape(moves)}</code></p>'
        svg = _drawing.draw(message_class("CheckRequest").FromString(self._problem), self.moves, self.notation)
        if not svg:
            return text
        # Notebooks strip inline SVG from output that they do not trust, and keep an image.
        return f'<img alt="The board" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">{text}'


@dataclass(frozen=True, kw_only=True)
class Progress:
    """The state of a running search."""

    lower_bound: int
    best_length: int | None
    """The length of the best solution so far, once there is one."""
    nodes: int
    elapsed: float
    proof_time_left: float | None
    """A forecast, once a search for a proof has run for a second or two."""
    best_moves: str
    """The best solution so far, if it has just changed and has at most 1,000 characters."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """Whether a board can reach its goal, and why."""

    solvable: bool
    board: Board
    """The board as it was understood."""
    inversions: int | None
    """The pairs of tiles in opposite order, with board and goal read as a snake. None if the goal has groups."""
    explanation: str
    repair: tuple[int, ...]
    """Two tiles whose swap makes an unsolvable board solvable, if there are such."""
    reachable_layouts: tuple[Layout, ...]
    legal_moves: tuple[Move, ...]
    manhattan: int | None
    """The least sum of the tiles' distances from their goal cells. None only for groups of many hundreds of tiles."""


@dataclass(frozen=True, kw_only=True)
class RatedMove:
    """A legal move, and the distance to the goal after it."""

    move: Move
    length: int
    lower_bound: int
    optimal: bool


@dataclass(frozen=True, kw_only=True)
class RatedClick:
    """A legal click, and the distance to the goal after it."""

    click: Click
    length: int
    lower_bound: int
    optimal: bool


@dataclass(frozen=True, kw_only=True)
class Hint:
    """The next move, and the solution that it begins."""

    move: Move | None
    """None when the board is solved."""
    solution: Solution
    rated_moves: tuple[RatedMove, ...]
    """With `rate_moves`, every legal move."""
    click: Click | None = None
    """In the multi-tile metric, the first run of the solution."""
    rated_clicks: tuple[RatedClick, ...] = ()
    """With `rate_moves` in that metric, every legal click."""


@dataclass(frozen=True, kw_only=True)
class Scramble:
    """A random solvable board. Every call takes it as a board."""

    board: Board
    seed: int
    """The seed of the whole call."""
    distance: int | None
    """The proven optimal length, if a distance was asked for."""

    moves: ClassVar[str] = ""
    """With `notation`, moves that make the board from the goal. Only then is it a field, and so a column of a frame.

    A frame of other scrambles can thus be joined with one of their solutions, which have `moves` too.
    """


@dataclass(frozen=True, kw_only=True)
class ScrambleWithMoves(Scramble):
    moves: str  # type: ignore[misc]


@dataclass(frozen=True, kw_only=True)
class ListedSolution:
    """One of a board's solutions."""

    moves: str
    length: int
    has_more: bool | None
    """True on the last of a list if `limit` left any out, or time ran out before that was known. Otherwise False.

    It is None from a daemon of release 0.2.0, which does not say.
    """


@dataclass(frozen=True, kw_only=True)
class Loss:
    """A move that does not bring the goal nearer. In the multi-tile metric it is a whole click."""

    first_move: int
    """The number, from 1, of its first tile among all the tiles moved."""
    last_move: int
    lost: int
    """1 if it leaves the distance to the goal as it was, and 2 if it adds to it."""


@dataclass(frozen=True, kw_only=True)
class Verification:
    """Where some moves lead. The fields from `best` on need `grade`."""

    verdict: Literal["solved", "not-solved", "illegal-move"]
    illegal_move: int | None
    """The number, from 1, of the first move that cannot be made."""
    board: Board
    """The board as far as the moves got."""
    length: int
    """The length of the legal moves, as `metric` counts them."""
    metric: Metric
    solves_if_reversed: bool | None
    """Whether the letters would solve the board as the blank's directions in place of the tiles', or the reverse."""
    best: Solution | None
    """The best solution found from the starting board."""
    excess: int | None
    """`length` less the optimal length, if the moves solve the board and `best` is optimal."""
    mistakes: tuple[int, ...]
    """The numbers of the moves that are proven to lead away from the goal."""
    mistakes_complete: bool | None
    """Whether every legal move was judged."""
    remaining: Solution | None
    """The best solution found from `board`."""
    losses: tuple[Loss, ...] = ()
    """The moves that are proven not to bring the goal nearer. With `mistakes_complete`, they add up to `excess`."""


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """Moves, written another way."""

    moves: str
    single_tile_length: int
    multi_tile_length: int
    board: Board | None
    """Where these moves begin, if a board was given."""


@dataclass(frozen=True, kw_only=True)
class TableChecksum:
    """Identifies a set of tables and its contents."""

    name: str
    checksum: int


@dataclass(frozen=True, kw_only=True)
class PartResult:
    """What one part of a proof holds."""

    scheme: str
    """Names the way in which the search was divided. Never combine results whose schemes differ."""
    length: int | None
    """The length of the part's shortest solution, or None if it has none of up to `max_length`."""
    moves: str
    nodes: int
    elapsed: float
    version: str = ""
    """The version of slided that searched it."""
    tables: tuple[TableChecksum, ...] = ()
    """Every set of tables that the search used."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The bounds on requests."""

    max_check_side: int
    max_side: int
    max_time: float
    max_jobs: int
    cache_mb: int
    max_request_bytes: int
    max_moves: int
    max_graded_moves: int
    max_animated_moves: int
    max_count: int


@dataclass(frozen=True, kw_only=True)
class TableSet:
    """The pattern databases of one shape, blank's home and metric."""

    width: int
    height: int
    blank_home: Cell | None
    """None for the tables of a goal with groups."""
    metric: Metric
    kind: Literal["quick", "full", "groups"]
    state: Literal["on-disk", "building", "loading", "ready"]
    size_mb: int


@dataclass(frozen=True, kw_only=True)
class Memory:
    """What the memory of the engine's process is used for, in MiB."""

    limit_mb: int
    resident_mb: int | None
    """This and `code_mb` are None if the system does not tell."""
    tables_mb: int
    automata_mb: int
    searches_mb: int
    beams_mb: int
    cache_mb: int
    code_mb: int | None


@dataclass(frozen=True, kw_only=True)
class Info:
    """What an engine is and has."""

    version: str
    workers: int
    limits: Limits
    table_sets: tuple[TableSet, ...]
    memory: Memory | None = None
    """None from a daemon of release 0.2.0."""


CLASSES: Mapping[str, type] = {
    "CheckResponse": Check,
    "Click": Click,
    "ConvertMovesResponse": Conversion,
    "GetInfoResponse": Info,
    "HintResponse": Hint,
    "Limits": Limits,
    "ListSolutionsResponse": ListedSolution,
    "Loss": Loss,
    "Memory": Memory,
    "Move": Move,
    "PartResult": PartResult,
    "Progress": Progress,
    "RatedClick": RatedClick,
    "RatedMove": RatedMove,
    "ScrambleResponse": ScrambleWithMoves,
    "Summary": Solution,
    "TableChecksum": TableChecksum,
    "TableSet": TableSet,
    "VerifyResponse": Verification,
}
# The attributes whose fields have other names in the schema.
RENAMED = {"solvable": "solvability", "solution": "summary"}

_VALUES: Mapping[str, Callable[[Any], object]] = {
    "Board": Board._of,
    "Cell": lambda cell: Cell(cell.x, cell.y),
    "Duration": lambda time: time.seconds + time.nanos / 1e9,
    "Solvability": lambda number: enum_words("Solvability")[number] == "solvable",
}


def read(cls: type[T], message: Message) -> T:
    """A result from its message. A field that is absent becomes None."""
    # The constructor of a frozen dataclass would take as long as solving a 3x3 board.
    result = object.__new__(cls)
    attributes = result.__dict__
    for name, get in _getters(cls, message.DESCRIPTOR.name):  # type: ignore[arg-type]
        attributes[name] = get(message)
    return result


def locate(solution: Solution | None, board: Message, goal: Message) -> None:
    """Tells a solution what it solves, so that it can draw itself."""
    if solution:
        problem = message_class("CheckRequest")(board=board, goal=goal)
        object.__setattr__(solution, "_problem", problem.SerializeToString())


@cache
def _getters(cls: type, kind: str) -> list[tuple[str, Callable[[Message], object]]]:
    return [(field.name, _getter(message_class(kind)(), RENAMED.get(field.name, field.name))) for field in fields(cls)]


def _getter(empty: Message, key: str) -> Callable[[Message], object]:
    field = empty.DESCRIPTOR.fields_by_name[key]
    convert = _converter(field)
    get = attrgetter(key)
    if isinstance(get(empty), MutableSequence):
        return lambda message: tuple(map(convert, get(message)) if convert else get(message))
    converted = (lambda message: convert(get(message))) if convert else get
    return (lambda message: converted(message) if message.HasField(key) else None) if field.has_presence else converted


def _converter(field: Any) -> Callable[[Any], object] | None:
    kind = field.message_type or field.enum_type
    if not kind:
        return None
    if kind.name in _VALUES:
        return _VALUES[kind.name]
    if field.enum_type:
        # A newer daemon may know more values.
        return enum_words(kind.name).get
    return lambda message: read(CLASSES[kind.name], message)
