"""A sliding-tile puzzle as a Gymnasium environment, whose reward is the change in true distance.

It needs `pip install gymnasium` and the slided package. Run as a program, it plays one episode perfectly.
"""

from typing import Any

import gymnasium
import numpy as np
import slided
from numpy.typing import NDArray

Tiles = NDArray[np.int64]


class SlidingPuzzle(gymnasium.Env[Tiles, np.int64]):
    """An action moves a tile up, down, left or right. It earns 1 if the goal is then nearer, and -1 if it is farther."""

    def __init__(self, width: int = 4, height: int = 4, distance: int = 20) -> None:
        self.action_space = gymnasium.spaces.Discrete(4)
        self.observation_space = gymnasium.spaces.Box(0, width * height - 1, (height, width), np.int64)
        self._size = width, height
        self._first_distance = distance

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Tiles, dict[str, Any]]:
        super().reset(seed=seed)
        self._distance = self._first_distance
        [scramble] = slided.scramble(*self._size, distance=self._distance, seed=int(self.np_random.integers(1 << 53)))
        self._board = scramble.board
        return np.array(self._board, np.int64), {"distance": self._distance}

    def step(self, action: np.int64) -> tuple[Tiles, float, bool, bool, dict[str, Any]]:
        direction = ("up", "down", "left", "right")[action]
        # Where no tile can go that way, nothing happens.
        if any(move.tile_direction == direction for move in self._board.legal_moves()):
            self._board = self._board.after(direction)
        before, self._distance = self._distance, int(slided.distances([self._board])[0])
        reward = float(before - self._distance)
        return np.array(self._board, np.int64), reward, self._distance == 0, False, {"distance": self._distance}


gymnasium.register("SlidingPuzzle-v0", f"{__name__}:SlidingPuzzle", max_episode_steps=200)

if __name__ == "__main__":
    env = gymnasium.make("SlidingPuzzle-v0")
    tiles, info = env.reset(seed=1)
    while info["distance"]:
        tiles, reward, _, _, info = env.step(slided.optimal_moves([tiles])[0].argmax())
        print(f"{slided.Board(tiles)}\treward {reward}\tdistance {info['distance']}")
