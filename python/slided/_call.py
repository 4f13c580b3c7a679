"""What a call sends and what it makes of the replies, apart from how they travel.

The blocking client and the asyncio one run the same calls.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from ._errors import Error
from ._schema import Message, enum_words

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Call(Protocol[T_co]):
    method: str

    def begin(self, time_limit: float | None) -> list[Message]:
        """Begins an attempt, and gives its requests. `time_limit` is for those that default to --max-time."""

    def receive(self, reply: Message) -> bool:
        """Takes a reply, and says whether more are wanted."""

    def result(self) -> T_co:
        """The result, once an attempt has ended well."""

    def fail(self, error: Error) -> T_co:
        """Raises the error with which the last attempt ended, unless the call can do without the rest."""


@dataclass
class Single(Generic[T]):
    """A call whose result is its last reply. The replies before that are progress."""

    method: str
    request: Message
    read: Callable[[Message], T]
    watch: Callable[[Message], object] | None = None
    _last: Message = field(default=None, init=False)

    def begin(self, time_limit: float | None) -> list[Message]:
        return [_limited(self.request, time_limit)]

    def receive(self, reply: Message) -> bool:
        if self.watch and reply.HasField("progress"):
            self.watch(reply.progress)
        self._last = reply
        return True

    def result(self) -> T:
        return self.read(self._last)

    def fail(self, error: Error) -> T:
        raise error


@dataclass
class Listing(Generic[T]):
    """A call whose result is all of its replies. Each attempt starts the list afresh."""

    method: str
    request: Message
    read: Callable[[Message], T]
    _items: list[T] = field(default_factory=list, init=False)

    def begin(self, time_limit: float | None) -> list[Message]:
        self._items = []
        return [_limited(self.request, time_limit)]

    def receive(self, reply: Message) -> bool:
        self._items.append(self.read(reply))
        return True

    def result(self) -> list[T]:
        return self._items

    def fail(self, error: Error) -> list[T]:
        error.partial = self._items
        raise error


def _limited(request: Message, time_limit: float | None) -> Message:
    fields = request.DESCRIPTOR.fields_by_name
    # A solve or a hint has a short default of its own, unless it must be optimal.
    is_short = "quality" in fields and enum_words("Quality")[request.quality] != "optimal"
    if time_limit and "time_limit" in fields and not is_short and not request.HasField("time_limit"):
        request.time_limit.FromSeconds(round(time_limit))
    return request
