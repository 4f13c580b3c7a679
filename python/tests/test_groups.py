"""Goals whose tiles are interchangeable."""

import numpy as np
import pytest
from support import FARTHEST, NEAR, picture, play, shown

import slided

ROWS = [[0, 0, 0], [1, 1, 1], [2, 2, 3]]


@pytest.mark.parametrize(
    "goal",
    [
        slided.Goal(grouping="rows"),
        slided.Goal(groups=ROWS),
        slided.Goal("1 2 3/4 5 6/7 8 0", groups=np.ravel(ROWS)),
        slided.Goal("blank-last", groups="0 0 0/1 1 1/2 2 3"),
        slided.Goal(groups="AAA/BBB/CC."),
        slided.Goal(groups="rows"),
    ],
)
def test_groups_may_be_given_in_several_ways(goal):
    options = {"goal": goal, "quality": "optimal"}
    for solution in slided.solve(FARTHEST, **options), *slided.solve_many([FARTHEST], **options):
        end = play(FARTHEST, solution.moves)
        assert (set(end[:3]), set(end[3:6]), end[8]) == ({1, 2, 3}, {4, 5, 6}, 0)
        assert solution.length < 31
    assert slided.check(FARTHEST, goal=goal).inversions is None


def test_a_goal_may_have_wildcards():
    goals = ["1 2 3/? ? ?/? ? ?", slided.Goal(grouping="rows")]
    assert [each.length for each in slided.solve_many([NEAR] * 2, goals=goals, quality="optimal")] == [0, 2]


def test_a_board_may_repeat_the_numbers_that_its_goal_does():
    goal = slided.Board("1 1 1/2 2 0")
    [scramble] = slided.scramble(goal=goal, min_distance=5, max_distance=5)
    assert slided.Board(str(scramble.board)) == scramble.board
    solution = slided.solve(scramble, goal=goal, quality="optimal")
    assert (solution.length, play(scramble, solution.moves)) == (5, goal.tiles)
    assert picture(solution) == slided.render(scramble, solution.moves, goal=goal)
    assert shown(goal)["image/svg+xml"] == slided.render(goal, goal=goal)


def test_a_solution_is_drawn_in_the_colours_of_its_groups():
    goal = slided.Goal(grouping="fringe")
    solution = slided.solve(NEAR, goal=goal)
    assert picture(solution) == slided.render(NEAR, solution.moves, goal=goal) != slided.render(NEAR, solution.moves)


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        (slided.Goal(grouping="columns"), "'columns' is not one of none, rows"),
        (slided.Goal(groups=ROWS, grouping="rows"), "not both"),
        (slided.Goal(groups=[0, 1]), "9 cells"),
        (slided.Goal(groups=[]), "no groups"),
        (slided.Goal(groups="a b"), "9 cells"),
        (slided.Goal(groups="colums"), "neither a group for each cell nor one of"),
        (slided.Goal(groups="rows", grouping="fringe"), "not both"),
    ],
)
def test_bad_groups_get_their_cause(goal, cause):
    with pytest.raises(slided.InvalidArgumentError, match=cause):
        slided.solve(NEAR, goal=goal)
