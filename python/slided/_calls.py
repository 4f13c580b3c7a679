"""The calls. Each function here becomes a method of both clients, with its signature and its docstring."""

from collections.abc import Callable
from functools import partial

from ._call import Listing, Single
from ._drawing import Svg
from ._errors import invalid
from ._requests import BoardLike, GoalLike, Metric, Moves, Notation, Quality, build
from ._results import (
    Check,
    Conversion,
    Hint,
    Info,
    ListedSolution,
    PartResult,
    Progress,
    Scramble,
    ScrambleWithMoves,
    Solution,
    Verification,
    locate,
    read,
)
from ._schema import Message


def check(board: BoardLike, *, goal: GoalLike | None = None) -> Single[Check]:
    """Says whether a board can reach its goal, and why.

    A board is text, a flat list, a list of rows or an array. `goal` is as for `solve`.
    """
    return Single("Check", build("CheckRequest", board=board, goal=goal), partial(read, Check))


def solve(
    board: BoardLike,
    *,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    quality: Quality = "best",
    time_limit: float | None = None,
    notation: Notation = "tile-direction",
    plan: Moves | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Single[Solution]:
    """Solves a board, which is text, a flat list, a list of rows or an array.

    Args:
        goal: Any board of the same shape, or "blank-last" (the default), "blank-first", "spiral" or "snake". Tiles
            are interchangeable in a `Goal` with groups, where its text has several "?", or where both boards repeat
            the same numbers.
        metric: With "multi-tile", a run of moves in one direction counts as one.
        quality: "best" gives the shortest solution found in time, "optimal" a proven shortest one or
            `TimeRanOutError`, and "first" the first that there is.
        time_limit: In seconds. The default is 1 for "best", and 60 or a remote daemon's maximum for "optimal".
        notation: How moves are written. By default each letter says where a tile goes.
        plan: A known solution. The search starts from it, and the answer is never longer.
        on_progress: Is called several times a second while the search runs.
    """
    request = build(
        "SolveRequest",
        board=board,
        goal=goal,
        metric=metric,
        quality=quality,
        time_limit=time_limit,
        notation=notation,
        plan=plan,
        summary_only=True,
    )
    return Single("Solve", request, partial(read_solution, request), _watch(on_progress))


def read_solution(request: Message, reply: Message) -> Solution:
    solution = read(Solution, reply.summary)
    locate(solution, request.board, request.goal)
    return solution


def list_solutions(
    board: BoardLike,
    *,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    within: int = 0,
    limit: int = 1000,
    time_limit: float | None = None,
    notation: Notation = "tile-direction",
) -> Listing[ListedSolution]:
    """Lists every optimal solution, and those up to `within` moves longer, shortest first and `limit` at most.

    If the limit left any out, the last one's `has_more` is True.
    """
    request = build(
        "ListSolutionsRequest",
        board=board,
        goal=goal,
        metric=metric,
        within=within,
        limit=_positive("limit", limit),
        time_limit=time_limit,
        notation=notation,
    )
    return Listing("ListSolutions", request, partial(read, ListedSolution))


def search_part(
    board: BoardLike,
    *,
    max_length: int,
    part: int = 0,
    parts: int = 1,
    subpart: int = 0,
    subparts: int = 1,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    time_limit: float | None = None,
    notation: Notation = "tile-direction",
    on_progress: Callable[[Progress], object] | None = None,
) -> Single[PartResult]:
    """Searches one part of a proof, so that many machines can share it.

    If the board's distance is at most `max_length`, some `part` from 0 to `parts - 1` has a solution of that length.
    A part that would take too long can be divided again into `subparts`, a power of two.
    """
    request = build(
        "SearchPartRequest",
        board=board,
        max_length=max_length,
        part=part,
        parts=_positive("parts", parts),
        subpart=subpart,
        subparts=_positive("subparts", subparts),
        goal=goal,
        metric=metric,
        time_limit=time_limit,
        notation=notation,
    )
    return Single("SearchPart", request, lambda reply: read(PartResult, reply.result), _watch(on_progress))


def hint(
    board: BoardLike,
    *,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    quality: Quality = "best",
    time_limit: float | None = None,
    notation: Notation = "tile-direction",
    plan: Moves | None = None,
    played: Moves | None = None,
    rate_moves: bool = False,
) -> Single[Hint]:
    """Gives the next move, by default within 0.1 seconds.

    Pass the last hint's `solution.moves` as `plan` and the moves made since as `played`, and following hints always
    reaches the goal. `rate_moves` also gives the distance after each legal move, which "optimal" quality proves.
    """
    request = build(
        "HintRequest",
        board=board,
        goal=goal,
        metric=metric,
        quality=quality,
        time_limit=time_limit,
        notation=notation,
        plan=plan,
        played=played,
        rate_moves=rate_moves,
    )

    def finish(reply: Message) -> Hint:
        result = read(Hint, reply)
        locate(result.solution, request.board, request.goal)
        return result

    return Single("Hint", request, finish)


def scramble(
    width: int | None = None,
    height: int | None = None,
    *,
    count: int = 1,
    seed: int | None = None,
    distance: int | None = None,
    min_distance: int | None = None,
    max_distance: int | None = None,
    distinct: bool = False,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    time_limit: float | None = None,
    notation: Notation | None = None,
) -> Listing[Scramble]:
    """Gives a list of `count` random solvable boards. With a goal board, the size may be left out.

    They are uniform, unless their optimal length must be `distance`, or from `min_distance` to `max_distance`. With
    `distinct`, none comes twice. One seed gives the same boards on every machine and in every release. With
    `notation`, each also has the `moves` that make it from the goal.
    """
    if distance is not None:
        if min_distance is not None or max_distance is not None:
            raise invalid("distance", "give it or min_distance and max_distance, not both")
        min_distance = max_distance = distance
    request = build(
        "ScrambleRequest",
        width=width,
        height=height,
        count=_positive("count", count),
        seed=seed,
        min_distance=min_distance,
        max_distance=max_distance,
        distinct=distinct,
        goal=goal,
        metric=metric,
        time_limit=time_limit,
        notation=notation,
    )
    return Listing("Scramble", request, partial(read, Scramble if notation is None else ScrambleWithMoves))


def verify(
    board: BoardLike,
    moves: Moves,
    *,
    goal: GoalLike | None = None,
    metric: Metric = "single-tile",
    notation: Notation = "tile-direction",
    grade: bool = False,
    time_limit: float | None = None,
) -> Single[Verification]:
    """Replays moves, which are text or a list. `grade` also finds the best solution, the mistakes and the losses."""
    request = build(
        "VerifyRequest",
        board=board,
        moves=moves,
        goal=goal,
        metric=metric,
        notation=notation,
        grade=grade,
        time_limit=time_limit,
    )
    return Single("Verify", request, partial(read_verification, request))


def read_verification(request: Message, reply: Message) -> Verification:
    result = read(Verification, reply)
    locate(result.best, request.board, request.goal)
    locate(result.remaining, reply.board, request.goal)
    return result


def convert_moves(
    moves: Moves,
    *,
    notation: Notation = "tile-direction",
    to_notation: Notation = "tile-direction",
    board: BoardLike | None = None,
    invert: bool = False,
    transpose: bool = False,
    simplify: bool = False,
) -> Single[Conversion]:
    """Writes moves in another notation.

    Args:
        board: Where the moves begin. Tile numbers need it.
        invert: Gives the moves that take these back.
        transpose: Exchanges rows and columns.
        simplify: Cancels opposite neighbours until none is left.
    """
    request = build(
        "ConvertMovesRequest",
        moves=moves,
        notation=notation,
        to_notation=to_notation,
        board=board,
        invert=invert,
        transpose=transpose,
        simplify=simplify,
    )
    return Single("ConvertMoves", request, partial(read, Conversion))


def render(
    board: BoardLike,
    moves: Moves = "",
    *,
    goal: GoalLike | None = None,
    notation: Notation = "tile-direction",
    tile_size: int = 50,
    board_color: str = "#069",
    tile_color: str = "#FFA",
) -> Single[str]:
    """Draws a board as the text of an SVG file, animated if moves are given. A notebook shows the picture.

    Each of the goal's groups that has several tiles gets a colour of its own.
    """
    request = build(
        "RenderRequest",
        board=board,
        moves=moves,
        goal=goal,
        notation=notation,
        tile_size=_positive("tile_size", tile_size),
        board_color=board_color,
        tile_color=tile_color,
    )
    return Single("Render", request, lambda reply: Svg(reply.svg))


def get_info() -> Single[Info]:
    """Describes the engine: its version, workers, limits and tables."""
    return Single("GetInfo", build("GetInfoRequest"), partial(read, Info))


def _watch(on_progress: Callable[[Progress], object] | None) -> Callable[[Message], object] | None:
    return (lambda message: on_progress(read(Progress, message))) if on_progress else None


def _positive(field: str, value: int) -> int:
    """In a request, 0 would stand for the field's default."""
    if value == 0:
        raise invalid(field, "it is 0, and must be at least 1")
    return value
