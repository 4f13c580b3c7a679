"""A board as a value."""

import math
from typing import Any, Self

from . import _drawing, _requests
from ._call import Single
from ._connection import PRIVATE
from ._errors import invalid
from ._requests import BoardLike
from ._schema import Message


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
            # The daemon reads text, and explains a list that does not fit.
            message.width, message.height = size or (0, 0)
            # As its own goal, a board may repeat numbers.
            request.goal.board.CopyFrom(message)
            message = PRIVATE.run(Single("Check", request, lambda reply: reply.board))
        self._tiles, self._width = tuple(message.tiles), message.width

    @classmethod
    def _of(cls, message: Message) -> Self:
        board = cls.__new__(cls)
        board._tiles, board._width = tuple(message.tiles), message.width
        return board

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
