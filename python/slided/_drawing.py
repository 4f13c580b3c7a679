"""Pictures for notebooks. They are drawn in this process, so they outlive the client that their result came from."""

from contextlib import suppress

from . import _requests
from ._call import Single
from ._connection import IN_PROCESS
from ._errors import InvalidArgumentError
from ._schema import Message

# Tiles shrink to keep a picture within this many pixels, as far as Render lets them.
_SIDE = 600
_SMALLEST_TILE = 8
_LARGEST_TILE = 50


class Svg(str):
    """Text that a notebook shows as a picture."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def draw(problem: Message, moves: str = "", notation: str | None = None) -> str | None:
    """The board of a CheckRequest, which plays the moves unless they are too many. None if it is too large."""
    for shown in dict.fromkeys([moves, ""]):
        with suppress(InvalidArgumentError):
            board = IN_PROCESS.run(Single("Check", problem, lambda reply: reply.board))
            tile_size = max(_SMALLEST_TILE, min(_LARGEST_TILE, _SIDE // max(board.width, board.height)))
            request = _requests.build("RenderRequest", moves=shown, notation=notation, tile_size=tile_size)
            request.board.CopyFrom(board)
            request.goal.CopyFrom(problem.goal)
            return IN_PROCESS.run(Single("Render", request, lambda reply: str(reply.svg)))
    return None
