"""Many boards, answered in their order.

They are read a chunk at a time. A chunk is one batch call, in which the engine gives each board the time that it would
have alone. Verify has no batch call, so its boards are calls of their own, several at once.
"""

import operator
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Self, TypeVar

from . import _calls, _errors, _labels, _requests
from ._call import Exchange, Single
from ._errors import Error
from ._requests import BoardLike, GoalLike, Moves
from ._results import Check, Solution, Verification, read
from ._schema import SERVICE, Message, message_class
from ._transport import AttemptFailed

T = TypeVar("T")

# A chunk is sent when it has this many boards or bytes, or has taken this many seconds to read.
_CHUNK_BOARDS = 4096
_CHUNK_BYTES = 4 << 20
CHUNK_SECONDS = 0.25
# Where there is no batch call, each worker has one call to work on and one to follow it.
CALLS_PER_WORKER = 2
# All boards of a batch call share its timeout. After this fraction of it, the rest get a new call and so a new timeout.
_TIMEOUT_FRACTION = 0.1
# Any other failure would meet every board after this one too.
_BOARDS_OWN_FAILURES = "INVALID_ARGUMENT", "OUT_OF_RANGE", "UNSOLVABLE", "TIME_RAN_OUT", "INTERNAL"


@dataclass(frozen=True)
class Job(Generic[T]):
    """What is asked of each board."""

    method: str
    template: Message
    """A request with no board."""
    read: Callable[[Message, Message], T]
    """The result, from a request and the last reply to it or a batch's."""


@dataclass(slots=True)
class _Item(Generic[T]):
    request: Message
    outcome: T | Error | None = None
    goes_alone: bool = False


@dataclass(frozen=True)
class _Column:
    """A parameter that has a value for each board."""

    name: str
    field: str
    values: Iterator[object]


class Batch(Generic[T]):
    """The boards that have been read and not yet handed on. A client adds boards, runs calls and takes outcomes."""

    def __init__(
        self,
        job: Job[T],
        boards: object,
        returns_errors: bool,
        goals: Iterable[GoalLike] | None,
        progress: bool | None,
        others: Mapping[str, Iterable[object]] = {},
    ) -> None:
        """`others` has the fields of the request, other than the goal, that differ from board to board."""
        self.has_ended = False
        self.has_batch_call = f"{job.method}Batch" in SERVICE.methods_by_name
        self._job, self._returns_errors = job, returns_errors
        self._failure: Exception | None = None
        self._columns = [_column(field, field, values, boards) for field, values in others.items()]
        if goals is not None:
            self._columns.append(_column("goals", "goal", goals, boards))
            if job.template.goal.WhichOneof("kind"):
                raise _errors.invalid("goals", "give goal or goals, not both")
        self._items: deque[_Item[T]] = deque()
        self._bytes = 0
        self._began = 0.0
        self._taken = 0
        self._total = operator.length_hint(boards) or None
        self._shows_bar = _is_watched() if progress is None else progress

    def __enter__(self) -> Self:
        self._bar = None
        if self._shows_bar:
            from tqdm import tqdm

            self._bar = tqdm(total=self._total, unit=" boards", delay=0.5, miniters=1)
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._failure and not kind:
            raise self._failure

    def __len__(self) -> int:
        return len(self._items)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Surrounds the reading of a chunk. If the source fails, that is raised after the boards that it did give."""
        self._bytes, self._began = 0, time.monotonic()
        try:
            yield
        except (StopIteration, StopAsyncIteration):
            self.has_ended = True
            for column in self._columns:
                if any(True for _ in column.values):
                    self._failure = _errors.invalid(column.name, f"there are more {column.name} than boards")
        except Exception as failure:  # noqa: BLE001
            self.has_ended, self._failure = True, failure

    def add(self, board: BoardLike) -> None:
        values: dict[str, object] = {"board": board}
        item: _Item[T] = _Item(type(self._job.template)())
        for column in self._columns:
            try:
                values[column.field] = next(column.values)
            except StopIteration:
                raise _errors.invalid(column.name, f"there are fewer {column.name} than boards") from None
            if values[column.field] is None:
                item.outcome = _errors.invalid(column.name, "this board's is None")
        item.request.CopyFrom(self._job.template)
        try:
            _requests.fill(item.request, values)
        except Error as error:
            item.outcome = error
        self._items.append(item)
        self._bytes += item.request.ByteSize()

    def is_due(self) -> bool:
        """Whether to answer these boards before reading more."""
        is_full = len(self._items) >= _CHUNK_BOARDS or self._bytes >= _CHUNK_BYTES
        return is_full or time.monotonic() - self._began >= CHUNK_SECONDS

    def calls(self, timeout: float | None) -> Iterator[Exchange]:
        """The calls that answer this chunk. A batch call must have ended before the next is asked for."""
        if not self.has_batch_call:
            yield from [_Alone(self._job, item) for item in self._items if item.outcome is None]
            return
        while waiting := [item for item in self._items if item.outcome is None]:
            yield _Alone(self._job, waiting[0]) if waiting[0].goes_alone else _Together(self._job, waiting, timeout)

    def take(self) -> Iterator[T | Error]:
        """The outcomes that are ready, in order."""
        while self._items and (outcome := self._items[0].outcome) is not None:
            self._items.popleft()
            if isinstance(outcome, Error) and not self._returns_errors:
                outcome.add_note(
                    f"This is the board at index {self._taken}. With return_exceptions=True the rest go on."
                )
                raise outcome
            self._taken += 1
            if self._bar is not None:
                self._bar.update()
            yield outcome


def checks(
    boards: object,
    returns_errors: bool,
    *,
    goals: Iterable[GoalLike] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Batch[Check]:
    job = Job("Check", _template(_calls.check("", **options)), _read_check)
    return Batch(job, boards, returns_errors, goals, progress)


def _read_check(request: Message, reply: Message) -> Check:
    return read(Check, getattr(reply, "response", reply))


def solves(
    boards: object,
    returns_errors: bool,
    *,
    goals: Iterable[GoalLike] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Batch[Solution]:
    if unknown := options.keys() & {"plan", "on_progress"}:
        raise TypeError(f"solve_many() got an unexpected keyword argument {min(unknown)!r}")
    job = Job("Solve", _template(_calls.solve("", **options)), _calls.read_solution)
    return Batch(job, boards, returns_errors, goals, progress)


def verifications(
    boards: object,
    moves: Iterable[Moves],
    returns_errors: bool,
    *,
    goals: Iterable[GoalLike] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Batch[Verification]:
    job = Job("Verify", _template(_calls.verify("", "", **options)), _calls.read_verification)
    return Batch(job, boards, returns_errors, goals, progress, {"moves": moves})


def _template(call: Single[Any]) -> Message:
    call.request.ClearField("board")
    return call.request


class _Together(Generic[T]):
    """One batch call. A retry sends only the items that have no reply."""

    def __init__(self, job: Job[T], items: list[_Item[T]], timeout: float | None) -> None:
        self.method = f"{job.method}Batch"
        self._job, self._count = job, len(items)
        self._end = None if timeout is None else time.monotonic() + timeout * _TIMEOUT_FRACTION
        self._waiting = {str(number): item for number, item in enumerate(items)}

    def begin(self) -> list[Message]:
        cls = message_class(f"{self.method}Request")
        return [cls(id=key, request=item.request) for key, item in self._waiting.items()]

    def receive(self, reply: Message) -> bool:
        item = self._waiting[reply.id]
        if not reply.HasField("error"):
            item.outcome = self._job.read(item.request, reply)
        elif (error := _errors.of_item(reply.error)).reason in _BOARDS_OWN_FAILURES:
            item.outcome = error
        else:
            raise AttemptFailed(error)
        del self._waiting[reply.id]
        return not self._waiting or self._end is None or time.monotonic() < self._end

    def end(self) -> None:
        if len(self._waiting) == self._count:
            raise Error("INTERNAL", "the daemon ended a batch with no answer")

    def fail(self, error: Error) -> None:
        has_answers = len(self._waiting) < self._count
        if error.reason == "CANCELLED" or (isinstance(error, _errors.UnavailableError) and not has_answers):
            raise error
        # As long as each call answers some boards, the timeout and the retries start again for the rest. Otherwise
        # a board on its own tells the true cause, since grpc.aio reports any that interrupts its writing as INTERNAL.
        if not has_answers:
            self._waiting["0"].goes_alone = True


class _Alone(Single[T]):
    """One board, in a call of its own."""

    def __init__(self, job: Job[T], item: _Item[T]) -> None:
        super().__init__(job.method, item.request, partial(job.read, item.request))
        self._item = item

    def end(self) -> None:
        self._item.outcome = self.result()

    def fail(self, error: Error) -> None:
        if error.reason not in _BOARDS_OWN_FAILURES:
            raise error
        self._item.outcome = error


def _column(name: str, field: str, values: Any, boards: object) -> _Column:
    """Values are paired with boards in order, where pandas would pair them by their index."""
    own: Any = getattr(boards, "index", None)
    other: Any = getattr(values, "index", None)
    if hasattr(own, "equals") and hasattr(other, "equals") and not own.equals(other) and set(own) == set(other):
        raise _errors.invalid(name, f"they are in another order than the boards. Give {name}.loc[boards.index]")
    return _Column(name, field, iter(_labels.rows(name, values)))


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
