"""The types of the module that is built from ../src. Messages come and go encoded, and times are in seconds."""

from typing import Self, final

__all__ = [
    "DESCRIPTORS", "PUSHBACK", "VERSION", "Call", "Failure", "Puzzle", "StartError", "main", "next_woken",
    "panic_for_tests", "read_groups",
]  # fmt: skip

VERSION: str
DESCRIPTORS: bytes
"""The schema, as a FileDescriptorSet."""
PUSHBACK: float
"""How long to wait after a refusal for lack of room."""

class Failure(Exception):
    """Its arguments are gRPC's code, the reason, the message, and the metadata of an ErrorInfo."""

class StartError(Exception): ...

@final
class Call:
    """A call of the service. It begins when it is first polled or waited for."""

    def __new__(cls, method: str, requests: list[bytes], timeout: float | None) -> Self: ...
    def poll(self, token: int | None = None) -> tuple[list[bytes], bool]:
        """The replies that are ready, and whether they are the last. If there are none yet, `token` will be woken."""

    def wait(self) -> tuple[list[bytes], bool]:
        """The same, once there are some or the call has ended."""

    def cancel(self) -> None: ...

def next_woken() -> int:
    """Waits for a token of `Call.poll` to be woken."""

@final
class Puzzle:
    """The size, goal and metric of a ScrambleRequest. With no size, that is the goal's or a square of so many cells.

    Boards are given as their bytes, NumPy's letter for their kind of integer, and the size of one.
    """

    def __new__(cls, request: bytes, cells: int | None) -> Self: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    def distances(self, boards: tuple[bytes, str, int], time_limit: float | None) -> bytearray: ...
    def optimal_moves(self, boards: tuple[bytes, str, int], time_limit: float | None) -> bytearray: ...
    def training_set(
        self, seed: int, count: int, min_distance: int, max_distance: int, time_limit: float | None
    ) -> tuple[bytearray, bytearray, bytearray]: ...

def read_groups(text: str) -> bytes:
    """A Goal with the groups of a text, as `--groups` reads it."""

def main() -> None:
    """Runs the `slided` command, and ends the process."""

def panic_for_tests() -> None: ...
