"""Tables and rows whose cells have names are read by those names, or refused."""

import itertools
import random
import sqlite3
from collections import namedtuple
from contextlib import closing

import pandas as pd
import pytest
from support import FARTHEST, NEAR

import slided

TILES = (5, 1, 7, 3, 9, 2, 11, 4, 13, 6, 15, 8, 14, 0, 12, 10)


def table(names):
    return pd.DataFrame([TILES], columns=names)


def database_rows(frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("boards", database, index=False)
        database.row_factory = sqlite3.Row
        return database.execute("select * from boards").fetchall()


FORMS = {
    "frame": lambda frame: frame,
    "itertuples": lambda frame: frame.itertuples(index=False),
    "iterrows": lambda frame: (row for _, row in frame.iterrows()),
    "records": lambda frame: frame.to_records(index=False),
    "database": database_rows,
}


def read(boards):
    [check] = slided.check_many(boards)
    return check.board.tiles


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("name", "first"), [("t{}", 0), ("tile_{}", 1), ("p{}_value", 0)])
def test_numbered_columns_go_by_their_numbers(form, name, first):
    frame = table([name.format(first + cell) for cell in range(16)])
    shuffled = random.Random(1).sample(list(frame), 16)
    for columns in list(frame), sorted(frame), shuffled:
        assert read(FORMS[form](frame[columns])) == TILES


def test_solutions_and_goals_use_that_order_too():
    frame = table([f"t{cell}" for cell in range(16)]).sort_index(axis=1)
    [solution] = slided.solve_many(frame, quality="optimal")
    assert slided.verify(TILES, solution.moves).verdict == "solved"
    assert slided.Board(frame.iloc[0]).tiles == TILES
    assert [each.length for each in slided.solve_many([TILES], goals=frame)] == [0]
    assert slided.solve(TILES, goal=frame.iloc[0]).length == 0


def test_the_columns_of_one_board_go_by_their_numbers():
    grid = pd.DataFrame([[1, 2, 3], [4, 0, 5]], columns=["c1", "c2", "c3"])[["c3", "c1", "c2"]]
    for board in grid, grid.to_records(index=False), list(grid.itertuples(index=False)):
        assert slided.Board(board).tolist() == [[1, 2, 3], [4, 0, 5]]


@pytest.mark.parametrize(
    "names",
    [
        range(16),
        [str(cell) for cell in range(1, 17)],
        list("qwertyuiopasdfgh"),
        [f"r{row}c{column}" for row, column in itertools.product(range(4), repeat=2)],
        [f"{column}{row}" for row, column in itertools.product("1234", "abcd")],
    ],
)
def test_other_columns_are_read_as_they_stand(names):
    assert read(table(names)) == TILES


@pytest.mark.parametrize("form", ["frame", "iterrows"])
@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (sorted(str(cell) for cell in range(16)), "not in the order of their numbers"),
        ([f"{row}{column}" for row in "abcd" for column in "1243"], "not in the order of their numbers"),
        (["id", *(f"t{cell}" for cell in range(15))], "'id' stands beside numbered ones"),
        (["Unnamed: 0", *range(15)], "'Unnamed: 0' stands beside numbered ones"),
        (["t00", *(f"t{cell}" for cell in range(15))], "the same number"),
    ],
)
def test_columns_that_could_be_read_in_two_ways_are_refused(form, names, cause):
    with pytest.raises(slided.InvalidArgumentError, match=cause):
        read(FORMS[form](table(names)))


@pytest.mark.parametrize("form", ["itertuples", "iterrows", "records"])
@pytest.mark.parametrize("name", ["goal", "Target", "goal_state", "metric", "grouping", "width"])
def test_a_row_stands_for_its_board_only_if_nothing_is_lost(form, name):
    frame = pd.DataFrame({"id": [7], "board": [NEAR], name: [FARTHEST]})
    assert read(FORMS[form](frame[["id", "board"]])) == slided.Board(NEAR).tiles
    with pytest.raises(slided.InvalidArgumentError, match=f"'{name}' would be lost"):
        read(FORMS[form](frame))


def test_a_goal_with_groups_is_no_board():
    with pytest.raises(slided.InvalidArgumentError, match="would be lost"):
        slided.solve(slided.Goal(NEAR, grouping="rows"))


def test_what_has_no_order_of_items_is_refused():
    with pytest.raises(slided.InvalidArgumentError, match="it is a dict"):
        slided.solve_many({NEAR: FARTHEST})
    with pytest.raises(slided.InvalidArgumentError, match="must be text, a list or an array"):
        read([dict(enumerate(TILES))])
    for moves in {"L", "U"}, {"L": 2}:
        with pytest.raises(slided.InvalidArgumentError, match="moves: it must be text or a list"):
            slided.verify(NEAR, moves)


def test_a_table_that_iterates_over_its_columns_is_refused():
    with pytest.raises(slided.InvalidArgumentError, match="no to_numpy"):
        slided.solve_many(namedtuple("Table", "columns")([TILES]))


def test_goals_in_another_order_than_their_boards_are_refused():
    frame = pd.DataFrame({"board": [FARTHEST, NEAR], "goal": [FARTHEST, NEAR]})
    boards = frame.board.sort_values()
    with pytest.raises(slided.InvalidArgumentError, match="another order"):
        slided.solve_many(boards, goals=frame.goal)
    assert [each.length for each in slided.solve_many(boards, goals=frame.goal.loc[boards.index])] == [0, 0]
