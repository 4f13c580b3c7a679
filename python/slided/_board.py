"""A board as a value."""

import math
from functools import lru_cache
from typing import Any, Self

from . import _drawing, _requests
from ._call import Single
from ._connection import IN_PROCESS
from ._errors import invalid
from ._move import Cell, Click, Direction, Move
from ._requests import BoardLike, Moves, Notation
from ._schema import Message

# For each way that the blank can go: its step, and the way of the tile that it changes places with.
_WAYS: dict[Direction, tuple[int, int, Direction]] = {
    "up": (0, -1, "down"),
    "down": (0, 1, "up"),
    "left": (-1, 0, "right"),
    "right": (1, 0, "left"),
}
# The blank's way for each letter or word that says where a tile goes.
_BLANK_WAYS = {name: way for way, (_, _, word) in _WAYS.items() for name in (word, word[0].upper())}
# Room for every move of every tile on 5x5.
_CACHED_MOVES = 2048


# Neither a dataclass nor a sequence, because pandas would take those apart. It stays whole in a cell, and is written
# to a file as text that reads back.
class Board:
    """The tiles of a board, with 0 for the blank. It is immutable, and draws itself in a notebook.

    It is made from text, a list or an array. `size` is the width and the height, for a flat list that is not square.
    Whether it has the right tiles is for a call to say, since with some goals it may repeat numbers.
    """

    __slots__ = ("_tiles", "_width")
    _tiles: tuple[int, ...]
    _width: int

    def __init__(self, board: BoardLike, size: tuple[int, int] | None = None) -> None:
        request = _requests.build("CheckRequest", board=board)
        message = request.board
        if size:
            if message.width and (message.width, message.height) != tuple(size):
                raise invalid("size", f"it is {size[0]}x{size[1]}, and the rows are {message.width}x{message.height}")
            message.width, message.height = size
        elif not message.width:
            message.width = message.height = math.isqrt(len(message.tiles))
        if not (message.width > 0 and 0 < len(message.tiles) == message.width * message.height):
            # The service reads text, and explains a list that does not fit.
            message.width, message.height = size or (0, 0)
            # As its own goal, a board may repeat numbers.
            request.goal.board.CopyFrom(message)
            message = IN_PROCESS.run(Single("Check", request, lambda reply: reply.board))
        self._tiles, self._width = tuple(message.tiles), message.width

    @classmethod
    def _of(cls, message: Message) -> Self:
        board = cls.__new__(cls)
        board._tiles, board._width = tuple(message.tiles), message.width
        return board

    def _fill_message(self, message: Message) -> None:
        message.tiles.extend(self._tiles)
        message.width, message.height = self._width, self.height

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._width

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self._tiles) // self._width

    @property
    def tiles(self) -> tuple[int, ...]:
        """The tiles, row by row."""
        return self._tiles

    def tolist(self) -> list[list[int]]:
        """The rows, as an array would give them."""
        return [list(self._tiles[start : start + self._width]) for start in range(0, len(self._tiles), self._width)]

    def legal_moves(self) -> tuple[Move, ...]:
        """The moves that are open, as `check` gives them."""
        blank = self._blank()
        cells = ((way, self._neighbour(blank, way)) for way in _WAYS)
        return tuple(_move(self._tiles[cell], blank, self._width, way) for way, cell in cells if cell is not None)

    def after(self, moves: Moves, *, notation: Notation = "tile-direction") -> Self:
        """The board after a `Move`, a `Click`, text or a list. An illegal move is an `InvalidArgumentError`."""
        if notation == "tile-direction" and (board := self._after_one(moves)):
            return board
        has_clicks = any(isinstance(move, Click) for move in (moves if isinstance(moves, list | tuple) else [moves]))
        metric = "multi-tile" if has_clicks else "single-tile"
        # As its own goal, a board may repeat numbers.
        request = _requests.build("VerifyRequest", board=self, goal=self, moves=moves, notation=notation, metric=metric)
        reply = IN_PROCESS.run(Single("Verify", request, lambda reply: reply))
        if reply.HasField("illegal_move"):
            raise invalid("moves", f"move {reply.illegal_move} cannot be made")
        return self._of(reply.board)

    def _after_one(self, move: object) -> Self | None:
        """The board after what is plainly one legal move. That is each step of an environment, so it makes no call."""
        way = move.blank_direction if isinstance(move, Move) else isinstance(move, str) and _BLANK_WAYS.get(move)
        blank = self._blank()
        cell = self._neighbour(blank, way) if way else None
        if cell is None or (isinstance(move, Move) and move.tile != self._tiles[cell]):
            return None
        tiles = list(self._tiles)
        tiles[blank], tiles[cell] = tiles[cell], 0
        board = object.__new__(type(self))
        board._tiles, board._width = tuple(tiles), self._width
        return board

    def _blank(self) -> int:
        if self._tiles.count(0) != 1:
            raise invalid("board", f"it has {self._tiles.count(0)} blanks, and must have one")
        return self._tiles.index(0)

    def _neighbour(self, cell: int, way: Direction) -> int | None:
        across, down, _ = _WAYS[way]
        neighbour = cell + across + down * self._width
        return (
            neighbour if 0 <= cell % self._width + across < self._width and 0 <= neighbour < len(self._tiles) else None
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        if copy is False:
            raise ValueError("a Board becomes an array only by a copy")
        return numpy.array(self.tolist(), dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        return (self._width, self._tiles) == (other._width, other._tiles)

    def __hash__(self) -> int:
        return hash((self._width, self._tiles))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __str__(self) -> str:
        # Without its size, a single row would read as a flat list.
        size = f"{self.width}x1:" if self.height == 1 else ""
        return size + "/".join(" ".join(map(str, row)) for row in self.tolist())

    def __repr__(self) -> str:
        return f"Board({str(self)!r})"

    def _repr_svg_(self) -> str | None:
        return _drawing.draw(_requests.build("CheckRequest", board=self, goal=self))


@lru_cache(_CACHED_MOVES)
def _move(tile: int, blank: int, width: int, way: Direction) -> Move:
    across, down, tile_direction = _WAYS[way]
    y, x = divmod(blank, width)
    return Move(
        number=1,
        tile=tile,
        from_cell=Cell(x + across, y + down),
        to_cell=Cell(x, y),
        tile_direction=tile_direction,
        blank_direction=way,
    )
