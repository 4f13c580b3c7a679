"""The forms in which boards go in, and in which results come out."""

import io
import json
import pickle
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from support import FARTHEST, NEAR, SOLVED, UNSOLVABLE, picture, play, shown

import slided

ROWS = [[1, 2, 3], [4, 0, 5]]


@pytest.mark.parametrize(
    "board",
    [
        "1 2 3/4 0 5",
        "1 2 3\n4 _ 5\n",
        ROWS,
        ((1, 2, 3), (4, 0, 5)),
        [["1", "2", "3"], ["4", "0", "5"]],
        np.array(ROWS, dtype=np.uint8),
        np.array(ROWS, dtype=float),
        np.asfortranarray(ROWS),
        list(np.array(ROWS)),
        pd.DataFrame(ROWS),
        slided.Board([1, 2, 3, 4, 0, 5], size=(3, 2)),
    ],
    ids=lambda board: type(board).__name__,
)
def test_every_form_is_the_same_board(board):
    assert slided.check(board).board.tolist() == ROWS
    assert slided.Board(board).tolist() == ROWS


@pytest.mark.parametrize("board", [[1, 2, 0, 3], np.array([1, 2, 0, 3]), pd.Series([1, 2, 0, 3], index=list("abcd"))])
def test_a_flat_list_is_square(board):
    assert slided.solve(board).moves == "L"


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        ([1, 2, 3, 4, 5, 0], "do not make a square"),
        ([[1, 2, 3], [0]], "row 2 has 1 cells, but the first has 3"),
        ([1, 2, 3.5, 0], "3.5 is not a whole number"),
        ([1, 2, 3, None], "None is not a whole number"),
        (np.array([1, 2, 3, np.nan]), "nan is not a whole number"),
        (np.zeros((2, 2, 2), dtype=int), r"\[0, 0\] is not a whole number"),
        ([1, 2, 1 << 40, 0], "board: .*range"),
        ({1, 2, 3, 0}, "must be text, a list or an array"),
        (7, "must be text, a list or an array"),
        (None, "board"),
        ([], "no tiles"),
    ],
)
def test_a_bad_board_gets_its_cause(board, cause):
    for use in slided.solve, slided.Board:
        with pytest.raises(slided.InvalidArgumentError, match=cause):
            use(board)


def test_a_size_must_agree_with_the_rows():
    with pytest.raises(slided.InvalidArgumentError, match="it is 2x3, and the rows are 3x2"):
        slided.Board(ROWS, size=(2, 3))


@pytest.mark.parametrize("rows", [ROWS, [[1, 2, 0, 3]], [[1], [2], [0], [3]]])
def test_a_board_comes_back_from_its_text_its_array_and_its_pickle(rows):
    board = slided.Board(rows)
    assert {slided.Board(str(board)), slided.Board(np.asarray(board)), pickle.loads(pickle.dumps(board))} == {board}
    assert board != slided.Board([1, 2, 0, 3])


@pytest.mark.parametrize("size", [(3, 2), (1, 4), (4, 1), (4, 4)])
def test_a_board_has_the_legal_moves_of_check_and_makes_each(size):
    for scramble in slided.scramble(*size, count=30, seed=1):
        board = scramble.board
        assert board.legal_moves() == slided.check(board).legal_moves
        for move in board.legal_moves():
            letter = move.tile_direction[0].upper()
            forms = move, [move], letter, letter.lower(), move.tile_direction
            assert {board.after(form) for form in forms} == {board.after([move.tile], notation="tile-numbers")}
            assert board.after(move).tiles == play(board, letter)


def test_a_board_makes_several_moves_and_refuses_one_that_it_cannot():
    board = slided.Board(NEAR)
    first = board.legal_moves()[-1]
    moves = first, board.after(first).legal_moves()[-1]
    assert {board.after(each).tiles for each in ("LL", "L2", ["left", "left"], moves)} == {SOLVED}
    assert board.after("RR", notation="blank-direction").tiles == SOLVED
    assert board.after("") == board == slided.Board(NEAR)
    assert slided.Board("1 1/0 2").after("LD") == slided.Board("1 0/2 1")
    for illegal in "R", "LLL", moves[1], "sideways":
        with pytest.raises(slided.InvalidArgumentError, match="moves: "):
            board.after(illegal)


def test_a_scramble_has_a_column_of_moves_only_if_they_are_asked_for():
    assert list(pd.DataFrame(slided.scramble(3, 3))) == ["board", "seed", "distance"]
    [scramble] = pickle.loads(pickle.dumps(slided.scramble(3, 3, distance=5, notation="tile-direction")))
    assert isinstance(scramble, slided.Scramble)
    assert play(SOLVED, pd.DataFrame([scramble]).moves[0]) == scramble.board.tiles


def test_boards_stack_into_an_array():
    assert np.array([each.board for each in slided.scramble(4, 3, count=5)]).shape == (5, 3, 4)


def test_a_data_set_goes_through_a_csv_file_and_is_labelled():
    made = pd.DataFrame(slided.scramble(3, 3, count=20, min_distance=5, max_distance=25, seed=1))
    made["again"] = list(made.board)
    frame = pd.read_csv(io.StringIO(made.to_csv(index=False)))
    frame = frame.join(pd.DataFrame(slided.solve_many(frame.board, quality="optimal")))
    assert list(frame.length) == list(frame.distance)
    assert list(frame.again) == list(frame.board)
    assert (frame.length.dtype, frame.optimal.dtype, frame.elapsed.dtype) == (np.int64, bool, float)


def test_a_tables_goals_are_never_passed_over():
    frame = pd.DataFrame({"board": [NEAR], "goal": [FARTHEST]})
    for boards in frame, frame.itertuples():
        with pytest.raises(slided.InvalidArgumentError):
            list(slided.solve_many(boards))


def test_a_failed_board_is_a_row_too():
    frame = pd.DataFrame(slided.solve_many([UNSOLVABLE, NEAR], return_exceptions=True))
    assert (frame.reason[0], frame.moves[1]) == ("UNSOLVABLE", "LL")
    assert frame.isna().loc[0, "length"]


def test_a_solution_is_plain_data():
    solution = slided.solve(NEAR)
    assert slided.Solution(**json.loads(json.dumps(asdict(solution)))) == solution


def test_a_notebook_draws_a_board():
    assert shown(slided.Board(NEAR))["image/svg+xml"] == slided.render(NEAR)
    assert shown(slided.render(NEAR, "L"))["image/svg+xml"] == slided.render(NEAR, "L")


def test_a_notebook_plays_a_solution_from_its_own_start():
    solution = pickle.loads(pickle.dumps(slided.solve(FARTHEST, quality="optimal", notation="tile-numbers")))
    assert "31 moves, optimal" in shown(solution)["text/html"]
    assert picture(solution) == slided.render(FARTHEST, solution.moves, notation="tile-numbers")
    graded = slided.verify(NEAR, "L", grade=True)
    assert picture(graded.remaining) == slided.render("1 2 3/4 5 6/7 0 8", "L")
    for each in graded.best, slided.hint(NEAR).solution, *slided.solve_many([NEAR]):
        assert picture(each) == slided.render(NEAR, each.moves)


def test_what_is_too_large_to_draw_is_still_shown():
    solution = slided.solve(slided.scramble(30, 30, seed=1)[0], quality="first")
    assert solution.length > 15_000
    assert "animate" not in picture(solution)
    assert list(shown(slided.Board(range(101 * 101)))) == ["text/plain"]
