"""solve_many, check_many and verify_many."""

import itertools
import sqlite3

import numpy as np
import pandas as pd
import pytest
from support import FARTHEST, HOPELESS, NEAR, SOLVED, UNSOLVABLE, play, run

import slided


def test_solutions_keep_the_order_of_their_boards():
    boards = [each.board for each in slided.scramble(3, 3, count=500, seed=1)]
    solutions = slided.solve_many(iter(boards))
    assert {play(board, solution.moves) for board, solution in zip(boards, solutions, strict=True)} == {SOLVED}


@pytest.mark.parametrize(
    "form", [lambda array: array, lambda array: array.reshape(2, 4), lambda array: pd.DataFrame(array.reshape(2, 4))]
)
def test_each_row_is_a_board(form):
    boards = form(np.array([[[1, 2], [0, 3]], [[1, 0], [3, 2]]]))
    assert [solution.moves for solution in slided.solve_many(boards)] == ["L", "U"]


def test_an_endless_source_is_read_only_a_little_ahead():
    counter = itertools.count()
    solutions = slided.solve_many(NEAR for _ in counter)
    assert len(list(itertools.islice(solutions, 100))) == 100
    assert next(counter) <= 100 + 4096


def test_the_source_is_read_in_the_callers_thread():
    database = sqlite3.connect(":memory:")
    rows = database.execute("values (?), (?)", (NEAR, NEAR))
    assert [solution.length for solution in slided.solve_many(board for (board,) in rows)] == [2, 2]
    database.close()


def test_a_source_that_fails_loses_no_board():
    def boards():
        yield NEAR
        raise OSError("the disk is gone")

    solutions = slided.solve_many(boards())
    assert next(solutions).length == 2
    with pytest.raises(OSError, match="the disk is gone"):
        next(solutions)


def test_a_bad_board_is_raised_in_its_turn():
    solutions = slided.solve_many([NEAR, UNSOLVABLE, NEAR])
    assert next(solutions).length == 2
    with pytest.raises(slided.UnsolvableError, match="index 1"):
        next(solutions)


def test_bad_boards_can_be_returned():
    outcomes = slided.solve_many([[1.5], UNSOLVABLE, "1 1/2 0", None, np.nan, NEAR], return_exceptions=True)
    invalid = slided.InvalidArgumentError
    assert list(map(type, outcomes)) == [invalid, slided.UnsolvableError, invalid, invalid, invalid, slided.Solution]


def test_a_hard_board_gets_all_of_its_limit():
    [hard, near] = slided.solve_many([HOPELESS, NEAR], time_limit=0.3, quality="optimal", return_exceptions=True)
    assert "The limit was 300ms" in str(hard)
    assert hard.lower_bound < hard.best_length == len(hard.best_moves)
    assert near.optimal if isinstance(near, slided.Solution) else "The limit was 300ms" in str(near)
    [best] = slided.solve_many([HOPELESS], time_limit=0.3)
    assert play(HOPELESS, best.moves) == (*range(1, 49), 0)


def test_each_board_may_have_its_own_goal():
    goals = ["blank-last", NEAR, FARTHEST]
    solutions = slided.solve_many([NEAR] * 3, goals=goals)
    assert [play(NEAR, each.moves) for each in solutions] == [SOLVED, play(NEAR, ""), play(FARTHEST, "")]
    for count, cause in (2, "more goals"), (4, "fewer goals"):
        with pytest.raises(slided.InvalidArgumentError, match=cause):
            list(slided.solve_many([NEAR] * count, goals=goals))
    with pytest.raises(slided.InvalidArgumentError, match=r"goals: .* None"):
        list(slided.solve_many([NEAR], goals=[None]))


def test_a_mistake_in_the_call_is_raised_at_once():
    with pytest.raises(slided.InvalidArgumentError, match="one text"):
        slided.solve_many(NEAR)
    with pytest.raises(slided.InvalidArgumentError, match="quality"):
        slided.solve_many([], quality="perfect")
    with pytest.raises(slided.InvalidArgumentError, match="not both"):
        slided.solve_many([NEAR], goal="snake", goals=["snake"])
    with pytest.raises(TypeError, match="plan"):
        slided.solve_many([NEAR], plan="LL")
    assert list(slided.solve_many([])) == []


def test_answers_are_graded_in_order_as_each_would_be_alone():
    boards = slided.scramble(3, 3, count=50, distance=12, seed=1)
    answers = [each.moves[: 12 - number % 3] for number, each in enumerate(slided.solve_many(boards))]
    graded = list(slided.verify_many(boards, iter(answers), grade=True))
    assert [each.remaining.length for each in graded] == [number % 3 for number in range(50)]
    assert [each.board for each in graded] == [slided.verify(*pair).board for pair in zip(boards, answers, strict=True)]


def test_a_bad_answer_fails_alone_and_every_board_needs_one():
    outcomes = slided.verify_many([NEAR] * 4, ["?!", None, ["left"] * 2, ""], return_exceptions=True)
    assert [getattr(each, "verdict", None) for each in outcomes] == [None, None, "solved", "not-solved"]
    for count, cause in (1, "more moves"), (3, "fewer moves"):
        with pytest.raises(slided.InvalidArgumentError, match=cause):
            list(slided.verify_many([NEAR] * count, ["L", "LL"]))
    with pytest.raises(slided.InvalidArgumentError, match="one text"):
        slided.verify_many([NEAR] * 2, "LL")


def test_half_of_all_boards_are_solvable():
    assert sum(check.solvable for check in slided.check_many(itertools.permutations(range(4)))) == 12


@pytest.mark.parametrize(("setup", "is_shown"), [("", False), ("sys.modules['ipykernel'] = sys", True)])
def test_progress_shows_where_someone_is_watching(setup, is_shown):
    out = run(f"""
        import sys, time
        sys.stderr = sys.stdout
        {setup}
        for _ in slided.solve_many([{NEAR!r}] * 2):
            time.sleep(0.6)
    """)
    assert ("2/2" in out) == is_shown
