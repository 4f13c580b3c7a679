"""Each call, on the engine in this process."""

import pickle
import pydoc
from xml.etree import ElementTree

import pytest
from support import FARTHEST, HOPELESS, NEAR, SOLVED, UNSOLVABLE, play

import slided


def test_a_solution_solves_its_board():
    solution = slided.solve(FARTHEST, quality="optimal")
    assert (solution.length, solution.lower_bound, solution.optimal) == (31, 31, True)
    assert (solution.metric, solution.notation) == ("single-tile", "tile-direction")
    assert play(FARTHEST, solution.moves) == SOLVED
    assert isinstance(solution.elapsed, float)


@pytest.mark.parametrize(
    ("options", "moves", "length"),
    [
        ({"notation": "blank-direction"}, "RR", 2),
        ({"notation": "TILE_NUMBERS"}, "7 8", 2),
        ({"notation": "tile-runs", "metric": "multi-tile"}, "L2", 1),
        ({"goal": [[1, 2, 3], [0, 5, 6], [4, 7, 8]]}, "D", 1),
        ({"goal": "1 2 3/4 5 6/7 0 8", "time_limit": float("inf")}, "L", 1),
    ],
)
def test_options_reach_the_engine(options, moves, length):
    solution = slided.solve(NEAR, quality="optimal", **options)
    assert (solution.moves, solution.length) == (moves, length)


def test_a_goal_may_be_a_layout():
    assert play(NEAR, slided.solve(NEAR, goal="Blank_First").moves) == tuple(range(9))


def test_an_answer_is_never_longer_than_its_plan():
    plan = slided.solve(HOPELESS, time_limit=0.2)
    assert slided.solve(HOPELESS, quality="first", plan=plan.moves).length <= plan.length


def test_progress_is_reported_and_an_exception_from_it_ends_the_call():
    def stop(progress):
        raise LookupError(progress)

    with pytest.raises(LookupError) as caught:
        slided.solve(HOPELESS, quality="optimal", on_progress=stop)
    [progress] = caught.value.args
    assert isinstance(progress, slided.Progress)
    assert progress.elapsed > 0


def test_check_explains():
    check = slided.check(UNSOLVABLE)
    assert (check.solvable, check.inversions % 2, check.manhattan) == (False, 1, 2)
    swap = dict(zip(check.repair, reversed(check.repair), strict=True))
    assert slided.check([swap.get(tile, tile) for tile in check.board.tiles]).solvable
    assert "spiral" in check.reachable_layouts
    assert slided.check(UNSOLVABLE, goal="Snail").solvable
    moves = {(move.tile, move.from_cell, move.tile_direction) for move in check.legal_moves}
    assert moves == {(6, (2, 1), "down"), (7, (1, 2), "right")}


def test_hints_lead_to_the_goal():
    board, plan, played = slided.Board(FARTHEST), None, None
    for left in range(31, 0, -1):
        hint = slided.hint(board, quality="optimal", plan=plan, played=played)
        assert hint.solution.length == left
        plan, played = hint.solution.moves, [hint.move.tile_direction]
        board = play(board, hint.move.tile_direction[0].upper())
    assert slided.hint(board).move is None
    rated = slided.hint(NEAR, quality="optimal", rate_moves=True).rated_moves
    assert {(each.move.tile, each.length, each.optimal) for each in rated} == {(7, 1, True), (4, 3, True)}


def test_scrambles_follow_their_seed_and_their_distance():
    scrambles = slided.scramble(3, 2, count=5, min_distance=9, max_distance=9, distinct=True, seed=0)
    assert scrambles == slided.scramble(3, 2, count=5, min_distance=9, max_distance=9, distinct=True, seed=0)
    assert len({each.board for each in scrambles}) == 5
    assert {(each.seed, each.distance, slided.solve(each, quality="optimal").length) for each in scrambles} == {
        (0, 9, 9)
    }
    assert scrambles == slided.scramble(3, 2, count=5, distance=9, distinct=True, seed=0)
    with pytest.raises(slided.InvalidArgumentError, match="not both"):
        slided.scramble(3, 2, distance=9, max_distance=9)
    [uniform] = slided.scramble(goal="1 2/3 4/5 0")
    assert (uniform.board.width, uniform.board.height, uniform.distance) == (2, 3, None)


def test_a_list_that_fails_keeps_what_it_had():
    with pytest.raises(slided.InvalidArgumentError) as caught:
        slided.scramble(2, 2, count=3, min_distance=1, max_distance=1, distinct=True)
    assert {str(each.board) for each in caught.value.partial} == {"1 2/0 3", "1 0/3 2"}


def test_solutions_are_listed_shortest_first():
    assert [(each.moves, each.length) for each in slided.list_solutions("1 2/0 3", within=10)] == [
        ("L", 1),
        ("DLURDLURDLU", 11),
    ]


def test_the_last_solution_says_whether_the_limit_cut_the_list():
    assert [each.has_more for each in slided.list_solutions(FARTHEST, limit=3)] == [False, False, True]
    assert [each.has_more for each in slided.list_solutions("1 2/0 3", within=10, limit=2)] == [False, False]


def test_some_part_holds_the_solution():
    shares = [{"part": part, "subpart": subpart} for part in range(3) for subpart in range(2)]
    parts = [slided.search_part(FARTHEST, max_length=31, parts=3, subparts=2, **share) for share in shares]
    assert {play(FARTHEST, part.moves) for part in parts if part.length == 31} == {SOLVED}
    assert {part.version for part in parts} == {slided.get_info().version}
    assert slided.search_part(NEAR, max_length=0).length is None


def test_moves_are_verified_and_graded():
    graded = slided.verify(NEAR, "DULL", grade=True)
    assert (graded.verdict, graded.excess, graded.mistakes, graded.mistakes_complete) == ("solved", 2, (1,), True)
    assert (graded.best.length, graded.remaining.length) == (2, 0)
    assert graded.losses == (slided.Loss(first_move=1, last_move=1, lost=2),)
    illegal = slided.verify(NEAR, ["R", "R"])
    assert (illegal.verdict, illegal.illegal_move, illegal.solves_if_reversed) == ("illegal-move", 1, True)
    assert illegal.best is None
    assert slided.verify(NEAR, [7], notation="tile-numbers").board == slided.Board("1 2 3/4 5 6/7 0 8")


def test_moves_are_converted():
    assert slided.convert_moves("DULL", simplify=True, transpose=True, to_notation="tile-runs").moves == "U2"
    back = slided.convert_moves([7, 8], notation="tile-numbers", board=NEAR, invert=True)
    assert (back.moves, back.single_tile_length, back.multi_tile_length, back.board.tiles) == ("RR", 2, 1, SOLVED)


def test_a_picture_is_svg_text():
    svg = slided.render(NEAR, "LL", tile_color="#123456")
    assert len(ElementTree.fromstring(svg).findall(".//{*}animateTransform")) == 2
    assert "#123456" in svg


def test_the_engine_is_of_the_packages_release():
    info = slided.get_info()
    assert (info.version, info.limits.max_side) == (slided.__version__, 100)


def test_errors_carry_their_cause():
    with pytest.raises(slided.UnsolvableError, match=r"[Ss]wap") as caught:
        slided.solve(UNSOLVABLE)
    assert caught.value.reason == "UNSOLVABLE"
    with pytest.raises(ValueError, match="tile 2 appears more than once"):
        slided.solve("4 1 3/7 0 5/8 2 2")


def test_running_out_of_time_gives_the_bounds_and_survives_pickling():
    with pytest.raises(slided.TimeRanOutError) as caught:
        slided.solve(HOPELESS, quality="optimal", time_limit=0.1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error), error.reason) == (slided.TimeRanOutError, str(caught.value), "TIME_RAN_OUT")
    assert str(error.lower_bound) in str(error)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"quality": "perfect"}, "quality: 'perfect' is not one of best, optimal, first"),
        ({"goal": "spirral"}, "goal: 'spirral' is not one of blank-last, blank-first, spiral, snake"),
        ({"time_limit": -1}, "time_limit: it is -1"),
        ({"time_limit": float("nan")}, "time_limit: it is nan"),
        ({"time_limit": "1s"}, "time_limit: it is '1s'"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(slided.InvalidArgumentError, match=cause):
        slided.solve(NEAR, **options)


def test_a_count_of_zero_is_not_taken_for_the_default():
    with pytest.raises(slided.InvalidArgumentError, match="count: it is 0"):
        slided.scramble(3, 3, count=0)


def test_help_shows_the_parameters():
    text = pydoc.render_doc(slided.verify, renderer=pydoc.plaintext)
    assert all(part in text for part in ("board:", "grade: bool = False", "-> slided.Verification", "Replays moves"))


def test_clicks_are_hinted_and_rated_and_make_scrambles():
    hint = slided.hint(NEAR, metric="multi-tile", notation="clicks", rate_moves=True, quality="optimal")
    assert (hint.click.tile, hint.click.count, hint.solution.moves) == (8, 2, "8")
    assert {rated.click.tile: rated.length for rated in hint.rated_clicks} == {1: 2, 4: 2, 7: 1, 8: 0}
    assert slided.Board(NEAR).after(hint.click) == slided.Board("1 2 3/4 5 6/7 8 0")
    assert slided.verify(NEAR, [hint.click], metric="multi-tile").verdict == "solved"
    (dealt,) = slided.scramble(3, 3, seed=1, notation="clicks")
    assert slided.verify("1 2 3/4 5 6/7 8 0", dealt.moves, notation="clicks").board == dealt.board
