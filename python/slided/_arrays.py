"""True distances for arrays of boards. They are found in this process, and only these calls need NumPy."""

import array
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from _slided import native

from . import _errors, _labels, _requests
from ._board import Board
from ._errors import InvalidArgumentError, invalid
from ._requests import BoardLike, GoalLike, Metric

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    Integers: TypeAlias = NDArray[numpy.int32]
    Flags: TypeAlias = NDArray[numpy.bool_]
else:
    Integers = Flags = Any

# The bytes of some tiles, NumPy's letter for their kind of integer, and the size of one.
_Tiles: TypeAlias = tuple[bytes, str, int]
# The shape of a row: its cells, or its height and width. A list with no rows has none.
_Shape: TypeAlias = tuple[int, ...]

# An environment asks about one puzzle again and again, and a program seldom has more than a few.
_CACHED_PUZZLES = 64
# As in Scramble, a seed that is chosen survives a language whose numbers are doubles.
_SEED_BITS = 53


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainingSet:
    """Different boards with their distances and optimal moves, a row for each."""

    boards: Integers
    """Of shape (count, height, width)."""
    distances: Integers
    """Of shape (count,)."""
    optimal_moves: Flags
    """Of shape (count, 4): whether moving a tile up, down, left or right begins an optimal solution."""
    seed: int
    """The seed that gives these rows."""


def distances(
    boards: Iterable[BoardLike],
    *,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    time_limit: float | None = None,
) -> Integers:
    """Gives the optimal length of each board, as an int32 array with -1 for a board that cannot reach the goal.

    Args:
        boards: An integer array of shape (n, cells) or (n, height, width), or any boards of one size. Flat rows have
            the size of a goal board, and otherwise are square.
        goal, metric: As for `solve`.
        time_limit: The seconds for each board, 60 by default. One that is not proven in time raises `TimeRanOutError`.
    """
    import numpy

    return numpy.frombuffer(_answer(native.Puzzle.distances, boards, goal, metric, time_limit), numpy.int32)


def optimal_moves(
    boards: Iterable[BoardLike],
    *,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    time_limit: float | None = None,
) -> Flags:
    """Says for each board whether moving a tile up, down, left or right begins an optimal solution.

    The result is a bool array of shape (n, 4). A board that is solved, or cannot be, has no such move. In the
    multi-tile metric, that first move may go on to push more tiles. The parameters are those of `distances`.
    """
    import numpy

    flags = _answer(native.Puzzle.optimal_moves, boards, goal, metric, time_limit)
    return numpy.frombuffer(flags, numpy.bool_).reshape(-1, 4)


def training_set(
    width: int,
    height: int,
    count: int,
    *,
    min_distance: int = 1,
    max_distance: int,
    seed: int | None = None,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    time_limit: float | None = None,
) -> TrainingSet:
    """Gives `count` different boards, divided evenly over the distances as far as each has enough.

    One seed gives the same rows on every machine, whatever the tables and workers. They are shuffled, but in a set of
    more than 1,000 several rows lie on one optimal path. So draw a test set with another seed, and do not split one
    off. `goal`, `metric` and `time_limit`, which is each row's own, are as for `distances`.
    """
    import numpy

    for name, number, least in (
        ("count", count, 1),
        ("min_distance", min_distance, 0),
        ("max_distance", max_distance, 0),
    ):
        if not (isinstance(number, int | numpy.integer) and number >= least):
            raise invalid(name, f"it is {number!r}, and must be a whole number from {least} up")
    request = _requests.build(
        "ScrambleRequest",
        width=width,
        height=height,
        count=count,
        min_distance=min_distance,
        max_distance=max_distance,
        seed=secrets.randbits(_SEED_BITS) if seed is None else seed,
        goal=goal,
        metric=metric,
    )
    try:
        puzzle = native.Puzzle(request.SerializeToString(), None)
        tiles, lengths, flags = puzzle.training_set(request.seed, count, min_distance, max_distance, _limit(time_limit))
    except _errors.NATIVE as failure:
        raise _errors.of_native(failure) from None
    return TrainingSet(
        boards=numpy.frombuffer(tiles, numpy.int32).reshape(count, puzzle.height, puzzle.width),
        distances=numpy.frombuffer(lengths, numpy.int32),
        optimal_moves=numpy.frombuffer(flags, numpy.bool_).reshape(count, 4),
        seed=request.seed,
    )


def _answer(call: Any, boards: Any, goal: Any, metric: Metric, time_limit: float | None) -> bytearray:
    tiles, shape = _read(boards)
    if not shape:
        return bytearray()
    is_value = (goal is None or type(goal) in (str, Board)) and type(metric) is str
    try:
        puzzle = (_cached_puzzle if is_value else _puzzle)(shape, goal, metric)
        answers: bytearray = call(puzzle, tiles, _limit(time_limit))
    except _errors.NATIVE as failure:
        raise _errors.of_native(failure) from None
    return answers


def _puzzle(shape: _Shape, goal: Any, metric: Metric) -> native.Puzzle:
    height, width = shape if len(shape) == 2 else (None, None)
    request = _requests.build("ScrambleRequest", width=width, height=height, goal=goal, metric=metric)
    return native.Puzzle(request.SerializeToString(), shape[0] * (width or 1))


_cached_puzzle = lru_cache(_CACHED_PUZZLES)(_puzzle)


def _limit(time_limit: float | None) -> float | None:
    try:
        return None if time_limit is None else _requests.seconds(time_limit)
    except (ValueError, OverflowError) as error:
        raise invalid("time_limit", str(error)) from None


def _read(boards: Any) -> tuple[_Tiles, _Shape]:
    import numpy

    if type(boards) not in (numpy.ndarray, list):
        boards = _labels.rows("boards", boards)
        if not isinstance(boards, Iterable):
            raise invalid("boards", "it must be an array, or a list of boards")
        boards = boards if hasattr(boards, "__array__") else list(boards)
    if type(boards) is list:
        # NumPy reads rows of numbers far sooner, but would overlook their names. If they are uneven, one is named below.
        if not (boards and all(type(row) in (list, tuple, numpy.ndarray) for row in boards)):
            return _read_each(boards)
        try:
            rows = numpy.asarray(boards)
        except ValueError:
            return _read_each(boards)
    else:
        rows = numpy.asarray(boards)
    if rows.dtype.kind in "OUV" and rows.ndim > 0:
        return _read_each(rows)
    if rows.dtype.kind not in "iu":
        raise invalid("boards", f"it is an array of {rows.dtype}, and must be one of integers")
    if rows.ndim not in (2, 3):
        raise invalid("boards", f"its shape is {rows.shape}, and must be (n, cells) or (n, height, width)")
    if not rows.dtype.isnative:
        rows = rows.astype(rows.dtype.newbyteorder("="))
    return (rows.tobytes(), rows.dtype.kind, rows.itemsize), rows.shape[1:]


def _read_each(boards: Iterable[BoardLike]) -> tuple[_Tiles, _Shape]:
    tiles = array.array("i")
    shape: _Shape = ()
    for index, row in enumerate(boards):
        try:
            board = row if isinstance(row, Board) else Board(row)
        except InvalidArgumentError as error:
            raise invalid(f"row {index}", error.message) from None
        shape = shape or (board.height, board.width)
        if shape != (board.height, board.width):
            raise invalid(f"row {index}", f"it is {board.width}x{board.height}, and row 0 is {shape[1]}x{shape[0]}")
        tiles.extend(board.tiles)
    return (tiles.tobytes(), "i", tiles.itemsize), shape
