"""distances, optimal_moves and training_set, against breadth-first search."""

import itertools
import os
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import FARTHEST, HOPELESS, NEAR, SOLVED, UNSOLVABLE, run

import slided

METRICS = "single-tile", "multi-tile"
# Where the blank goes when a tile goes up, down, left and right.
STEPS = (0, 1), (0, -1), (1, 0), (-1, 0)


def neighbours(tiles, step, metric):
    """The 3x3 boards that are one move of a metric away in one direction."""
    tiles = list(tiles)
    blank = tiles.index(0)
    y, x = divmod(blank, 3)
    for _ in range(1 if metric == "single-tile" else 2):
        x, y = x + step[0], y + step[1]
        if not (0 <= x < 3 and 0 <= y < 3):
            return
        tiles[blank], tiles[3 * y + x], blank = tiles[3 * y + x], 0, 3 * y + x
        yield tuple(tiles)


@cache
def truth(metric):
    """The distance and the optimal moves of every solvable 3x3 board."""
    found, queue = {SOLVED: (0, [False] * 4)}, [SOLVED]
    for board in queue:
        distance = found[board][0] + 1
        for way, step in enumerate(STEPS):
            for other in neighbours(board, step, metric):
                if other not in found:
                    found[other] = distance, [False] * 4
                    queue.append(other)
                if found[other][0] == distance:
                    found[other][1][way ^ 1] = True
    return found


@pytest.mark.parametrize("metric", METRICS)
def test_all_of_3x3(metric):
    boards = list(itertools.permutations(range(9)))
    expected = [truth(metric).get(board, (-1, [False] * 4)) for board in boards]
    distances = slided.distances(array := np.array(boards, np.uint8), metric=metric)
    moves = slided.optimal_moves(array, metric=metric)
    assert (distances.dtype, moves.dtype) == (np.int32, bool)
    assert np.array_equal(distances, [distance for distance, _ in expected])
    assert np.array_equal(moves, [flags for _, flags in expected])


ROWS = np.array([slided.Board(board).tiles for board in (NEAR, UNSOLVABLE, FARTHEST)])
FORMS = {
    **{kind: ROWS.astype(kind) for kind in ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i2", ">u8")},
    "grids": ROWS.reshape(3, 3, 3),
    "fortran": np.asfortranarray(ROWS.reshape(3, 3, 3)),
    "backwards": ROWS[::-1, ::-1].copy()[::-1, ::-1],
    "sparse": np.repeat(ROWS, 2, axis=1)[:, ::2],
    "unaligned": np.frombuffer(b"." + ROWS.tobytes(), ROWS.dtype, offset=1).reshape(3, 9),
    "lists": ROWS.tolist(),
    "arrays": list(ROWS),
    "texts": [NEAR, UNSOLVABLE, FARTHEST],
    "series": pd.Series([NEAR, UNSOLVABLE, FARTHEST]),
    "boards": tuple(map(slided.Board, ROWS)),
    "shuffled columns": pd.DataFrame(ROWS, columns=[f"t{cell}" for cell in range(9)]).iloc[:, ::-1],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_array_is_the_same_boards(form):
    assert slided.distances(FORMS[form]).tolist() == [2, -1, 31]


def test_no_boards_give_empty_arrays():
    for boards in [], np.zeros((0, 9), int):
        assert (slided.distances(boards).shape, slided.optimal_moves(boards).shape) == ((0,), (0, 4))


@pytest.mark.parametrize(
    ("boards", "cause"),
    [
        ([[1, 2, 3, 0], [1, 1, 3, 0]], "^row 1: tile 1 appears more than once"),
        ([[1, 2, 3, 0], [1, 2, 3, 0], [1, 2, -3, 0]], "^row 2: tile -3 is out of range"),
        ([[1, 2, 3, 0], [1, 2, 3, 1 << 32]], "^row 1: tile 4294967296 is out of range"),
        ([[1, 2, 3, 0], [1, 2, 0]], "^row 1: "),
        (["1 2/3 0", NEAR], "^row 1: it is 3x3, and row 0 is 2x2"),
        ([[1, 2, 3, 0], None], "^row 1: "),
        (np.ones((2, 4)), "float64, and must be one of integers"),
        (np.arange(9), r"its shape is \(9,\)"),
        (np.zeros((2, 0), int), "no tiles"),
        ([[1, 2, 3, 4, 5, 0]], "do not make a square"),
        (np.arange(101 * 2).reshape(1, 101, 2), "too large"),
        (NEAR, "one text"),
        (7, "must be an array"),
    ],
)
def test_bad_boards_get_their_cause(boards, cause):
    for call in slided.distances, slided.optimal_moves:
        with pytest.raises(slided.InvalidArgumentError, match=cause):
            call(boards)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    "goal",
    ["spiral", "1 0 2/3 4 5", "1 2 3/? ? ?", "1 1 1/2 2 0", slided.Goal(grouping="rows"), [[0, 1, 2], [3, 4, 5]]],
)
def test_goals_are_those_of_solve(goal, metric):
    options = {"goal": goal, "metric": metric}
    data = slided.training_set(3, 2, 8, max_distance=9, seed=1, **options)
    lengths = [each.length for each in slided.solve_many(data.boards, quality="optimal", **options)]
    assert lengths == data.distances.tolist() == slided.distances(data.boards, **options).tolist()
    assert np.array_equal(slided.optimal_moves(data.boards, **options), data.optimal_moves)


def test_flat_rows_have_the_size_of_their_goal():
    assert slided.distances([[1, 2, 3, 4, 0, 5]], goal="1 2 3/4 5 0").tolist() == [1]
    with pytest.raises(slided.InvalidArgumentError, match="4 cells, and the goal is 3x2"):
        slided.distances([[1, 2, 3, 0]] * 3, goal="1 2 3/4 5 0")


def test_a_row_that_is_not_proven_in_time_is_an_error():
    with pytest.raises(slided.TimeRanOutError, match=r"^row 1: ") as caught:
        slided.distances([[*range(1, 49), 0], slided.Board(HOPELESS).tiles], time_limit=0.1)
    assert caught.value.lower_bound < caught.value.best_length
    with pytest.raises(slided.TimeRanOutError):
        slided.training_set(4, 4, 1, min_distance=80, max_distance=80, time_limit=0.1)
    with pytest.raises(slided.InvalidArgumentError, match="time_limit: it is -1"):
        slided.distances([NEAR], time_limit=-1)


@pytest.mark.parametrize("metric", METRICS)
def test_a_training_set_is_true_distinct_and_even(metric):
    data = slided.training_set(3, 3, 5000, min_distance=1, max_distance=40, seed=3, metric=metric)
    assert (data.boards.shape, data.distances.dtype, data.optimal_moves.dtype) == ((5000, 3, 3), np.int32, bool)
    boards = list(map(tuple, data.boards.reshape(-1, 9).tolist()))
    assert len(set(boards)) == 5000
    assert [truth(metric)[board] for board in boards] == list(
        zip(data.distances.tolist(), data.optimal_moves.tolist(), strict=True)
    )
    rows, available = Counter(data.distances.tolist()), Counter(distance for distance, _ in truth(metric).values())
    assert all(
        rows[distance] >= min(count, max(rows.values()) - 1) for distance, count in available.items() if distance
    )
    assert data.distances.tolist() not in (sorted(data.distances), sorted(data.distances, reverse=True))


def test_a_seed_gives_the_same_rows_with_other_tables_and_workers(tmp_path):
    program = """
        import hashlib
        data = slided.training_set(4, 4, 3000, min_distance=1, max_distance=30, seed=5)
        print(hashlib.sha256(b"".join(map(bytes, (data.boards, data.distances, data.optimal_moves)))).hexdigest())
        print(bool(slided.get_info().table_sets))
    """
    folder = os.environ | {"SLIDED_TABLE_DIR": str(tmp_path)}
    bare = run(program, env=folder | {"SLIDED_WORKERS": "1", "SLIDED_TABLE_MB": "0"}).split()
    assert bare[1] == "False"
    assert run(program, env=folder | {"SLIDED_WORKERS": "5"}).split() == [bare[0], "True"]


def test_a_seed_that_is_left_out_is_chosen_and_given():
    first, second = (slided.training_set(4, 4, 20, max_distance=20) for _ in range(2))
    assert not np.array_equal(first.boards, second.boards)
    assert np.array_equal(first.boards, slided.training_set(4, 4, 20, max_distance=20, seed=first.seed).boards)


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [
        (7, {"max_distance": 2}, "7 different boards are wanted, and those distances have 6"),
        (1, {"min_distance": 81, "max_distance": 90}, "those distances have 0"),
        (1, {"min_distance": 3, "max_distance": 2}, "in order"),
        (0, {"max_distance": 2}, "count: it is 0"),
        (1 << 30, {"max_distance": 60}, "at most"),
        (1, {"max_distance": 2.5}, "max_distance: it is 2.5"),
    ],
)
def test_a_training_set_that_cannot_be_is_refused(count, options, cause):
    with pytest.raises(slided.InvalidArgumentError, match=cause):
        slided.training_set(4, 4, count, **options)
