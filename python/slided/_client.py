"""The two clients."""

import asyncio
import functools
import inspect
import os
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Coroutine, Generator, Iterable
from itertools import islice
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeAlias, TypedDict, TypeVar, Unpack, overload

from . import _batch, _calls, _labels
from ._batch import Batch
from ._call import Call
from ._connection import AsyncConnection, Connection, Settings
from ._errors import Error, invalid
from ._requests import BoardLike, GoalLike, Metric, Moves, Notation, Quality
from ._results import Check, Solution, Verification

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

PathLike: TypeAlias = str | os.PathLike[str]


class _CheckOptions(TypedDict, total=False):
    goal: GoalLike | None
    goals: Iterable[GoalLike] | None
    progress: bool | None


class _SolveOptions(_CheckOptions, total=False):
    metric: Metric
    quality: Quality
    time_limit: float | None
    notation: Notation


class _VerifyOptions(_CheckOptions, total=False):
    metric: Metric
    notation: Notation
    grade: bool
    time_limit: float | None


def _described_as(call: Callable[..., object], method: F) -> F:
    """Gives a method the name, docstring and parameters of a call, for `help` and for editors."""
    signature = inspect.signature(call)
    client = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    [result] = signature.return_annotation.__args__
    result = list[result] if signature.return_annotation.__name__ == "Listing" else result  # type: ignore[valid-type]
    functools.update_wrapper(method, call, assigned=("__name__", "__qualname__", "__doc__"))
    method.__dict__["__signature__"] = inspect.Signature(
        [client, *signature.parameters.values()], return_annotation=result
    )
    return method


def _blocking(call: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(client: "Client", /, *arguments: P.args, **options: P.kwargs) -> T:
        return client._connection.run(call(*arguments, **options))

    return _described_as(call, method)


def _awaited(call: Callable[P, Call[T]]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(client: "AsyncClient", /, *arguments: P.args, **options: P.kwargs) -> T:
        return await client._connection.run(call(*arguments, **options))

    return _described_as(call, method)


class _Base:
    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        tls_ca: PathLike | None = None,
        tls_cert: PathLike | None = None,
        tls_key: PathLike | None = None,
        timeout: float | None = None,
        retries: int = 4,
    ) -> None:
        """Nothing is sent until the first call.

        Args:
            address: "host:port", or "https://host:port" for TLS. Calls take turns over all of a name's addresses.
                With none, the client uses the engine in this process.
            token: One of the tokens in the daemon's --token-file.
            tls_ca: The PEM file of the authority to trust. It turns TLS on.
            tls_cert: The PEM file of a certificate to show, for mutual TLS.
            tls_key: The PEM file of that certificate's key.
            timeout: The deadline of each call in seconds, with its retries. A search ends in time to answer.
            retries: How often to repeat a call when the daemon is unreachable or overloaded, or goes away midway.
        """
        if address is None and (token or tls_ca or tls_cert or tls_key):
            raise invalid("address", "a token or TLS needs one")
        if timeout is not None and not timeout > 0:
            raise invalid("timeout", f"it is {timeout}, and must be more than 0 seconds")
        endpoint = None
        if address is not None:
            from . import _remote

            endpoint = _remote.endpoint(address, token, tls_ca, tls_cert, tls_key)
        self._settings = Settings(endpoint, timeout, retries)
        self._connect()

    def _connect(self) -> None:
        raise NotImplementedError

    # A client goes to a worker process as its settings, and connects again there.
    def __getstate__(self) -> Settings:
        return self._settings

    def __setstate__(self, settings: Settings) -> None:
        self._settings = settings
        self._connect()


class Client(_Base):
    """A blocking client of a daemon, or of the engine in this process. Threads may share it, and Ctrl-C cancels a call."""

    def _connect(self) -> None:
        self._connection = Connection(self._settings)

    check = _blocking(_calls.check)
    solve = _blocking(_calls.solve)
    list_solutions = _blocking(_calls.list_solutions)
    search_part = _blocking(_calls.search_part)
    hint = _blocking(_calls.hint)
    scramble = _blocking(_calls.scramble)
    verify = _blocking(_calls.verify)
    convert_moves = _blocking(_calls.convert_moves)
    render = _blocking(_calls.render)
    get_info = _blocking(_calls.get_info)

    @overload
    def solve_many(
        self, boards: Iterable[BoardLike], *, return_exceptions: Literal[False] = ..., **options: Unpack[_SolveOptions]
    ) -> Generator[Solution, None, None]: ...

    @overload
    def solve_many(
        self, boards: Iterable[BoardLike], *, return_exceptions: bool, **options: Unpack[_SolveOptions]
    ) -> Generator[Solution | Error, None, None]: ...

    def solve_many(
        self, boards: Iterable[BoardLike], *, return_exceptions: bool = False, **options: Unpack[_SolveOptions]
    ) -> Generator[Solution | Error, None, None]:
        """Yields the solution of each board, in order. It reads at most 4,096 boards ahead, so they may be endless.

        Args:
            boards: Any iterable of boards, or an array or a DataFrame with one in each row.
            return_exceptions: Yields the `Error` of a board that fails, where by default it is raised.
            goals: A goal for each board, in place of one `goal` for all.
            progress: Whether to show a progress bar. By default one shows in a terminal or a notebook.
            goal, metric, quality, time_limit, notation: As for `solve`. The limit is each board's own.
        """
        return self._many(_batch.solves(boards, return_exceptions, **options), _labels.rows("boards", boards))

    @overload
    def check_many(
        self, boards: Iterable[BoardLike], *, return_exceptions: Literal[False] = ..., **options: Unpack[_CheckOptions]
    ) -> Generator[Check, None, None]: ...

    @overload
    def check_many(
        self, boards: Iterable[BoardLike], *, return_exceptions: bool, **options: Unpack[_CheckOptions]
    ) -> Generator[Check | Error, None, None]: ...

    def check_many(
        self, boards: Iterable[BoardLike], *, return_exceptions: bool = False, **options: Unpack[_CheckOptions]
    ) -> Generator[Check | Error, None, None]:
        """Yields the `Check` of each board, in order. `goal`, `goals` and `progress` are as for `solve_many`."""
        return self._many(_batch.checks(boards, return_exceptions, **options), _labels.rows("boards", boards))

    @overload
    def verify_many(
        self,
        boards: Iterable[BoardLike],
        moves: Iterable[Moves],
        *,
        return_exceptions: Literal[False] = ...,
        **options: Unpack[_VerifyOptions],
    ) -> Generator[Verification, None, None]: ...

    @overload
    def verify_many(
        self,
        boards: Iterable[BoardLike],
        moves: Iterable[Moves],
        *,
        return_exceptions: bool,
        **options: Unpack[_VerifyOptions],
    ) -> Generator[Verification | Error, None, None]: ...

    def verify_many(
        self,
        boards: Iterable[BoardLike],
        moves: Iterable[Moves],
        *,
        return_exceptions: bool = False,
        **options: Unpack[_VerifyOptions],
    ) -> Generator[Verification | Error, None, None]:
        """Yields the `Verification` of each board with its answer in `moves`, in order. Several are graded at once.

        `goal`, `goals` and `progress` are as for `solve_many`, and the other options as for `verify`.
        """
        return self._many(
            _batch.verifications(boards, moves, return_exceptions, **options), _labels.rows("boards", boards)
        )

    def _many(self, batch: Batch[T], boards: Iterable[BoardLike]) -> Generator[T | Error, None, None]:
        running: deque[Generator[None, None, None]] = deque()
        with batch:
            source = iter(boards)
            width = 1 if batch.has_batch_call else _batch.CALLS_PER_WORKER * self.get_info().workers
            try:
                while not batch.has_ended:
                    with batch.reading():
                        while not batch.is_due():
                            batch.add(next(source))
                    calls = batch.calls(self._settings.timeout)
                    while batch:
                        yield from batch.take()
                        for call in islice(calls, width - len(running)):
                            running.append(self._connection.steps(call))
                            next(running[-1], None)
                        if running:
                            for _ in running[0]:
                                yield from batch.take()
                            running.popleft()
            finally:
                for steps in running:
                    steps.close()

    def close(self) -> None:
        """Closes the connection, which cancels the calls that are under way."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


_Boards = Iterable[BoardLike] | AsyncIterable[BoardLike]


class AsyncClient(_Base):
    """A client for asyncio, with the calls of `Client`. Cancelling a task cancels its call."""

    def _connect(self) -> None:
        self._connection = AsyncConnection(self._settings)

    check = _awaited(_calls.check)
    solve = _awaited(_calls.solve)
    list_solutions = _awaited(_calls.list_solutions)
    search_part = _awaited(_calls.search_part)
    hint = _awaited(_calls.hint)
    scramble = _awaited(_calls.scramble)
    verify = _awaited(_calls.verify)
    convert_moves = _awaited(_calls.convert_moves)
    render = _awaited(_calls.render)
    get_info = _awaited(_calls.get_info)

    @overload
    def solve_many(
        self, boards: _Boards, *, return_exceptions: Literal[False] = ..., **options: Unpack[_SolveOptions]
    ) -> AsyncGenerator[Solution, None]: ...

    @overload
    def solve_many(
        self, boards: _Boards, *, return_exceptions: bool, **options: Unpack[_SolveOptions]
    ) -> AsyncGenerator[Solution | Error, None]: ...

    def solve_many(
        self, boards: _Boards, *, return_exceptions: bool = False, **options: Unpack[_SolveOptions]
    ) -> AsyncGenerator[Solution | Error, None]:
        """As `Client.solve_many`, for `async for`. The boards may be an async iterable too."""
        return self._many(_batch.solves(boards, return_exceptions, **options), _stream(boards))

    @overload
    def check_many(
        self, boards: _Boards, *, return_exceptions: Literal[False] = ..., **options: Unpack[_CheckOptions]
    ) -> AsyncGenerator[Check, None]: ...

    @overload
    def check_many(
        self, boards: _Boards, *, return_exceptions: bool, **options: Unpack[_CheckOptions]
    ) -> AsyncGenerator[Check | Error, None]: ...

    def check_many(
        self, boards: _Boards, *, return_exceptions: bool = False, **options: Unpack[_CheckOptions]
    ) -> AsyncGenerator[Check | Error, None]:
        """As `Client.check_many`, for `async for`. The boards may be an async iterable too."""
        return self._many(_batch.checks(boards, return_exceptions, **options), _stream(boards))

    @overload
    def verify_many(
        self,
        boards: _Boards,
        moves: Iterable[Moves],
        *,
        return_exceptions: Literal[False] = ...,
        **options: Unpack[_VerifyOptions],
    ) -> AsyncGenerator[Verification, None]: ...

    @overload
    def verify_many(
        self, boards: _Boards, moves: Iterable[Moves], *, return_exceptions: bool, **options: Unpack[_VerifyOptions]
    ) -> AsyncGenerator[Verification | Error, None]: ...

    def verify_many(
        self,
        boards: _Boards,
        moves: Iterable[Moves],
        *,
        return_exceptions: bool = False,
        **options: Unpack[_VerifyOptions],
    ) -> AsyncGenerator[Verification | Error, None]:
        """As `Client.verify_many`, for `async for`. The boards may be an async iterable too."""
        return self._many(_batch.verifications(boards, moves, return_exceptions, **options), _stream(boards))

    async def _many(self, batch: Batch[T], source: AsyncGenerator[BoardLike, None]) -> AsyncGenerator[T | Error, None]:
        running: deque[AsyncGenerator[None, None]] = deque()
        with batch:
            width = 1 if batch.has_batch_call else _batch.CALLS_PER_WORKER * (await self.get_info()).workers
            try:
                while not batch.has_ended:
                    with batch.reading():
                        while not batch.is_due() and (board := await anext(source)) is not _NO_BOARD_YET:
                            batch.add(board)
                    calls = batch.calls(self._settings.timeout)
                    while batch:
                        for outcome in batch.take():
                            yield outcome
                        for call in islice(calls, width - len(running)):
                            running.append(self._connection.steps(call))
                            await anext(running[-1], None)
                        if running:
                            async for _ in running[0]:
                                for outcome in batch.take():
                                    yield outcome
                            running.popleft()
            finally:
                for generator in *running, source:
                    await generator.aclose()

    async def close(self) -> None:
        """Closes the connection, which cancels the calls that are under way."""
        await self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


_NO_BOARD_YET: Any = object()


async def _stream(boards: _Boards) -> AsyncGenerator[BoardLike, None]:
    """The boards, with `_NO_BOARD_YET` wherever the next is slow to come, so that those before it need not wait."""
    if not isinstance(boards, AsyncIterable):
        for board in _labels.rows("boards", boards):
            yield board
        return
    source = aiter(boards)
    while True:
        coming = asyncio.ensure_future(anext(source))
        try:
            await asyncio.wait([coming], timeout=_batch.CHUNK_SECONDS)
            if not coming.done():
                yield _NO_BOARD_YET
            yield await coming
        except StopAsyncIteration:
            return
        finally:
            coming.cancel()
