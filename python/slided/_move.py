"""A move as a value."""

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
