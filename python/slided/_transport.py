"""What carries a call's messages: the engine in this process (`_local`), or gRPC (`_remote`)."""

from collections.abc import AsyncGenerator, Generator
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from ._errors import Error
from ._schema import Message

Replies: TypeAlias = Generator[Message, None, None]
AsyncReplies: TypeAlias = AsyncGenerator[Message, None]


@dataclass(eq=False)
class AttemptFailed(Exception):
    """One attempt at a call failed. An `Error` that is not in one of these comes from the caller's own code."""

    error: Error
    pushback: float = 0
    """The seconds that the service asks to be left alone for."""


class Transport(Protocol):
    name: str

    def start(self, method: str, requests: list[Message], timeout: float | None) -> Replies:
        """Yields None once the call is under way, and then its replies. Closing the generator cancels the call."""

    def close(self) -> None:
        """Cancels the calls that are under way."""


class AsyncTransport(Protocol):
    """The same in asyncio."""

    name: str

    def start(self, method: str, requests: list[Message], timeout: float | None) -> AsyncReplies: ...

    async def close(self) -> None: ...
