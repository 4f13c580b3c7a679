"""What a type checker must see in a user's program. mypy checks this file, and nothing runs it."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import slided


def blocking(client: slided.Client) -> None:
    assert_type(slided.solve(np.zeros((3, 3), dtype=int), quality="optimal"), slided.Solution)
    assert_type(client.scramble(3, 3), list[slided.Scramble])
    assert_type(client.check(client.scramble(3, 3)[0], goal=slided.Board([[1, 2], [3, 0]])), slided.Check)
    assert_type(next(slided.solve_many(["1 2/0 3"], time_limit=1)), slided.Solution)
    assert_type(next(slided.solve_many([[1, 2, 0, 3]], return_exceptions=True)), slided.Solution | slided.Error)
    slided.check_many(["1 2/0 3"], goals=["snake", slided.Goal(grouping="rows")])
    slided.solve("1 2/0 3", quality="perfect")  # type: ignore[arg-type]
    client.hint("1 2/0 3", limit=1)  # type: ignore[call-arg]


def arrays(board: slided.Board) -> None:
    data = slided.training_set(4, 4, 10, min_distance=1, max_distance=9, seed=1)
    assert_type(data.boards, NDArray[np.int32])
    assert_type(slided.distances(data.boards, metric="multi-tile"), NDArray[np.int32])
    assert_type(slided.optimal_moves([board.after(board.legal_moves()[0])]), NDArray[np.bool_])
    assert_type(next(slided.verify_many(data.boards, ["L"], grade=True)), slided.Verification)
    slided.distances(data.boards, quality="best")  # type: ignore[call-arg]


async def awaited(client: slided.AsyncClient) -> None:
    assert_type(await client.verify("1 2/0 3", "L"), slided.Verification)
    assert_type(await anext(client.check_many(["1 2/0 3"])), slided.Check)
