"""Many boards, answered in order, each as well as it would be alone.

Boards are read a group at a time, and each group is one batch call that can be repeated. The items of a batch share
the workers, and so each other's time. So they get a small part of their limit, and a board that this leaves unproven
is then solved by itself, as the command line does.
"""

import operator
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from tqdm import tqdm

from . import _calls, _errors, _labels, _requests
from ._call import Call, Single
from ._errors import Error
from ._requests import BoardLike, GoalLike
from ._results import Check, Solution, read
from ._schema import Message, enum_words, message_class

T = TypeVar("T")

# The longest limit in a batch, in seconds. Nearly every 4x4 board needs less.
_BATCH_LIMIT = 0.1
# Groups are sized to take about this many seconds, and one is sent when it has taken as long to read.
GROUP_TIME = 0.25
# A batch that has met harder boards is ended after this many seconds, so that its answers so far are handed on.
_CUT_TIME = 1.0
# The bounds on what is read ahead.
_GROUP_SIZES = 16, 4096
_GROUP_BYTES = 4 << 20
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
    batch_limit: float | None = None
    """The time limit within a batch, if that is not the board's own."""


@dataclass
class _Item(Generic[T]):
    request: Message
    outcome: T | Error | None = None
    goes_alone: bool = False


class Batch(Generic[T]):
    """The boards that have been read and not yet handed on. A client adds boards, runs calls and takes outcomes."""

    def __init__(
        self,
        job: Job[T],
        boards: object,
        returns_errors: bool,
        goals: Iterable[GoalLike] | None,
        progress: bool | None,
    ) -> None:
        self.has_ended = False
        self._job, self._returns_errors = job, returns_errors
        self._failure: Exception | None = None
        _check_pairing(boards, goals)
        self._goals = None if goals is None else iter(rows("goals", goals))
        if self._goals and job.template.goal.WhichOneof("kind"):
            raise _errors.invalid("goals", "give goal or goals, not both")
        self._items: deque[_Item[T]] = deque()
        self._size, self._bytes, self._began, self._taken = _GROUP_SIZES[0], 0, 0.0, 0
        self._total = operator.length_hint(boards) or None
        self._shows_bar = _is_watched() if progress is None else progress

    def __enter__(self) -> Self:
        self._bar = tqdm(total=self._total, unit=" boards", delay=0.5, miniters=1) if self._shows_bar else None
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
        """Surrounds the reading of a group. If the source fails, that is raised after the boards that it did give."""
        self._bytes, self._began = 0, time.monotonic()
        try:
            yield
        except (StopIteration, StopAsyncIteration):
            self.has_ended = True
            if self._goals and any(True for _ in self._goals):
                self._failure = _errors.invalid("goals", "there are more goals than boards")
        except Exception as failure:  # noqa: BLE001
            self.has_ended, self._failure = True, failure

    def add(self, board: BoardLike) -> None:
        goal = self._next_goal()
        item: _Item[T] = _Item(type(self._job.template)())
        item.request.CopyFrom(self._job.template)
        try:
            if self._goals and goal is None:
                raise _errors.invalid("goals", "this board's is None")
            item.request.MergeFrom(_requests.build(f"{self._job.method}Request", board=board, goal=goal))
        except Error as error:
            item.outcome = error
        self._items.append(item)
        self._bytes += item.request.ByteSize()

    def _next_goal(self) -> GoalLike | None:
        try:
            return next(self._goals) if self._goals else None
        except StopIteration:
            raise _errors.invalid("goals", "there are fewer goals than boards") from None

    def is_due(self) -> bool:
        """Whether to answer these boards before reading more."""
        return len(self) >= self._size or self._bytes >= _GROUP_BYTES or time.monotonic() - self._began >= GROUP_TIME

    def next_call(self) -> Call[None] | None:
        """The call that the first board waits for."""
        first = self._items[0]
        if first.outcome is not None:
            return None
        if first.goes_alone:
            return _Alone(self._job, first)
        untried = [item for item in self._items if item.outcome is None and not item.goes_alone]
        return _Together(self._job, untried[: self._size], self._resize)

    def _resize(self, items: int, seconds: float) -> None:
        wanted = self._size // 2 if seconds > GROUP_TIME else max(self._size, 2 * items)
        self._size = max(_GROUP_SIZES[0], min(wanted, _GROUP_SIZES[1]))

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
    job = Job("Check", _calls.check("", **options).request, _read_check)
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
    template, limit = _calls.solve("", **options).request, options.get("time_limit")
    brief = _BATCH_LIMIT if limit is None else min(_BATCH_LIMIT, limit / 10)
    needs_no_time = enum_words("Quality")[template.quality] == "first"
    job = Job("Solve", template, _calls.read_solution, None if needs_no_time else brief)
    return Batch(job, boards, returns_errors, goals, progress)


class _Together(Generic[T]):
    """One batch call. A retry sends only the items that have no reply."""

    def __init__(self, job: Job[T], items: list[_Item[T]], report: Callable[[int, float], None]) -> None:
        self.method = f"{job.method}Batch"
        self._job, self._report, self._count, self._began = job, report, len(items), time.monotonic()
        self._waiting = {str(number): item for number, item in enumerate(items)}

    def begin(self, time_limit: float | None) -> list[Message]:
        cls = message_class(f"{self.method}Request")
        requests = [cls(id=key, request=item.request) for key, item in self._waiting.items()]
        if self._job.batch_limit is not None:
            brief = _requests.build("SolveRequest", time_limit=self._job.batch_limit).time_limit
            for request in requests:
                request.request.time_limit.CopyFrom(brief)
        return requests

    def receive(self, reply: Message) -> bool:
        item, was_brief = self._waiting.pop(reply.id), self._job.batch_limit is not None
        if reply.HasField("error"):
            error = _errors.of_item(reply.error)
            item.goes_alone = (
                was_brief if isinstance(error, _errors.TimeRanOutError) else error.reason not in _BOARDS_OWN_FAILURES
            )
            item.outcome = None if item.goes_alone else error
        else:
            item.goes_alone = was_brief and not reply.summary.optimal
            item.outcome = None if item.goes_alone else self._job.read(item.request, reply)
        return not self._waiting or time.monotonic() - self._began < _CUT_TIME

    def result(self) -> None:
        if len(self._waiting) == self._count:
            raise Error("INTERNAL", "the daemon ended a batch with no answer")
        self._report(self._count, time.monotonic() - self._began)

    def fail(self, error: Error) -> None:
        # As long as each call answers some boards, the timeout and the retries start again for the rest.
        if len(self._waiting) < self._count:
            self.result()
        elif isinstance(error, _errors.UnavailableError):
            raise error
        else:
            # A board on its own tells the true cause. grpc.aio reports any that interrupts its writing as INTERNAL.
            self._waiting["0"].goes_alone = True


class _Alone(Single[None]):
    """One board with all of its limit, and all of the workers."""

    def __init__(self, job: Job[T], item: _Item[T]) -> None:
        def keep(reply: Message) -> None:
            item.outcome = job.read(item.request, reply)

        super().__init__(job.method, item.request, keep)
        self._item = item

    def fail(self, error: Error) -> None:
        if error.reason not in _BOARDS_OWN_FAILURES:
            raise error
        self._item.outcome = error


def rows(name: str, values: Iterable[T]) -> Iterable[T]:
    """The boards of a collection. Those of a DataFrame are its rows, where iterating would give its columns' names."""
    if isinstance(values, str):
        raise _errors.invalid(name, "it is one text. Give a list, or the lines of a file")
    if isinstance(values, Mapping):
        raise _errors.invalid(name, "it is a dict. Give its values() or its keys(), whichever are meant")
    if hasattr(values, "columns"):
        return _rows_of_table(name, values)
    return values


def _rows_of_table(name: str, table: Any) -> Iterable[Any]:
    if not hasattr(table, "to_numpy"):
        raise _errors.invalid(name, "it is a table with no to_numpy(). Give one column, an array or a DataFrame")
    columns = _labels.names(table) or ()
    if "board" in columns:
        raise _errors.invalid(name, "it is a whole table. Give one column, such as frame.board")
    try:
        order = _labels.tile_order(columns)
    except ValueError as error:
        raise _errors.invalid(name, str(error)) from None
    array: Iterable[Any] = table.to_numpy()[:, list(order)]
    return array


def _check_pairing(boards: object, goals: object) -> None:
    """Boards and goals are paired in order, where pandas would pair them by their index."""
    own: Any = getattr(boards, "index", None)
    other: Any = getattr(goals, "index", None)
    if hasattr(own, "equals") and hasattr(other, "equals") and not own.equals(other) and set(own) == set(other):
        raise _errors.invalid("goals", "they are in another order than the boards. Give goals.loc[boards.index]")


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
