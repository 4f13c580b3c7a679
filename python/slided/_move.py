"""A move and a click as values."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Direction: TypeAlias = Literal["up", "down", "left", "right"]


class Cell(NamedTuple):
    """A place on the board, counted from 0 at the top left."""

    x: int
    y: int


@dataclass(frozen=True, kw_only=True)
class Move:
    """One tile sliding into the blank."""

    number: int
    """The move's place in its sequence, from 1."""
    tile: int
    from_cell: Cell
    to_cell: Cell
    tile_direction: Direction
    blank_direction: Direction


@dataclass(frozen=True, kw_only=True)
class Click:
    """One move of the multi-tile metric: a tile slides towards the blank, with every tile between them."""

    tile: int
    """The tile to click, which is the farthest that moves."""
    cell: Cell
    count: int
    """How many tiles move."""
    tile_direction: Direction
