"""What a call sends and what it makes of the replies, apart from how they travel.

The blocking client and the asyncio one run the same calls.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from ._errors import Error
from ._schema import Message

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Exchange(Protocol):
    """What a connection runs. It ends with one call of `end` or of `fail`."""

    method: str

    def begin(self) -> list[Message]:
        """Begins an attempt, and gives its requests."""

    def receive(self, reply: Message) -> bool:
        """Takes a reply, and says whether more are wanted."""

    def end(self) -> None:
        """Is told that an attempt has ended well."""

    def fail(self, error: Error) -> None:
        """Raises the error with which the last attempt ended, unless the caller can do without the rest."""


class Call(Exchange, Protocol[T_co]):
    def result(self) -> T_co:
        """The result, once it has ended."""


@dataclass
class Single(Generic[T]):
    """A call whose result is its last reply. The replies before that are progress."""

    method: str
    request: Message
    read: Callable[[Message], T]
    watch: Callable[[Message], object] | None = None
    _last: Message = field(default=None, init=False)

    def begin(self) -> list[Message]:
        return [self.request]

    def receive(self, reply: Message) -> bool:
        if self.watch and reply.HasField("progress"):
            self.watch(reply.progress)
        self._last = reply
        return True

    def end(self) -> None:
        pass

    def result(self) -> T:
        return self.read(self._last)

    def fail(self, error: Error) -> None:
        raise error


@dataclass
class Listing(Generic[T]):
    """A call whose result is all of its replies. Each attempt starts the list afresh."""

    method: str
    request: Message
    read: Callable[[Message], T]
    _items: list[T] = field(default_factory=list, init=False)

    def begin(self) -> list[Message]:
        self._items = []
        return [self.request]

    def receive(self, reply: Message) -> bool:
        self._items.append(self.read(reply))
        return True

    def end(self) -> None:
        pass

    def result(self) -> list[T]:
        return self._items

    def fail(self, error: Error) -> None:
        error.partial = self._items
        raise error
