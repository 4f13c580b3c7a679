"""Runs calls over a transport, blocking or in asyncio, with a timeout and retries."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from ._call import Call, Exchange
from ._errors import Error, UnavailableError
from ._local import AsyncLocal, Local
from ._transport import AsyncTransport, AttemptFailed, Transport

if TYPE_CHECKING:
    from ._remote import Endpoint

T = TypeVar("T")

# The seconds before a retry double from the first pause to the longest.
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 2.0
# Each pause is stretched by up to this factor, so that clients that failed together do not retry together.
_JITTER = 1.2
# gRPC takes a far longer timeout to have passed already.
_LONGEST_TIMEOUT = 365 * 24 * 3600.0


@dataclass(frozen=True)
class Settings:
    endpoint: "Endpoint | None" = None
    """None stands for the engine in this process."""
    timeout: float | None = None
    retries: int = 4


class _Attempts:
    """The time and the retries that a call has left."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._retries = 0
        self._pause = _FIRST_PAUSE
        self._deadline = (
            None if settings.timeout is None else time.monotonic() + min(settings.timeout, _LONGEST_TIMEOUT)
        )

    def timeout(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def judge(self, service: str, failure: AttemptFailed) -> float | Error:
        """The seconds to wait before the next attempt, or the error if there is to be none."""
        if not isinstance(failure.error, UnavailableError):
            return failure.error
        pause = max(self._pause, failure.pushback) * random.uniform(1, _JITTER)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        self._retries += 1
        if self._retries <= self._settings.retries and ((left := self.timeout()) is None or pause < left):
            return pause
        return replace(failure.error, message=f"{service} is unavailable: {failure.error}")


class Connection:
    """Blocks. Any number of threads may share it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._transport: Transport = settings.endpoint.transport() if settings.endpoint else Local()

    def run(self, call: Call[T]) -> T:
        steps = self.steps(call)
        try:
            for _ in steps:
                pass
        finally:
            # After Ctrl-C, this is what ends the search.
            steps.close()
        return call.result()

    def steps(self, call: Exchange) -> Generator[None, None, None]:
        """Runs a call, and yields when it is under way and after each reply. Closing the generator cancels the call."""
        attempts = _Attempts(self._settings)
        while True:
            replies = self._transport.start(call.method, call.begin(), attempts.timeout())
            try:
                for reply in replies:
                    if reply is not None and not call.receive(reply):
                        break
                    yield
                return call.end()
            except AttemptFailed as failure:
                outcome = attempts.judge(self._transport.name, failure)
            finally:
                replies.close()
            if isinstance(outcome, Error):
                return call.fail(outcome)
            time.sleep(outcome)

    def close(self) -> None:
        self._transport.close()


class AsyncConnection:
    """The same in asyncio."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._transport: AsyncTransport = settings.endpoint.async_transport() if settings.endpoint else AsyncLocal()

    async def run(self, call: Call[T]) -> T:
        async with aclosing(self.steps(call)) as steps:
            async for _ in steps:
                pass
        return call.result()

    async def steps(self, call: Exchange) -> AsyncGenerator[None, None]:
        attempts = _Attempts(self._settings)
        while True:
            try:
                async with aclosing(self._transport.start(call.method, call.begin(), attempts.timeout())) as replies:
                    async for reply in replies:
                        if reply is not None and not call.receive(reply):
                            break
                        yield
                call.end()
                return
            except AttemptFailed as failure:
                outcome = attempts.judge(self._transport.name, failure)
            if isinstance(outcome, Error):
                call.fail(outcome)
                return
            await asyncio.sleep(outcome)

    async def close(self) -> None:
        await self._transport.close()


IN_PROCESS = Connection(Settings())
