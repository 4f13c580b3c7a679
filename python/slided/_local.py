"""Carries calls to the engine in this process."""

import asyncio
import itertools
import os
import threading
from contextlib import suppress
from functools import cache

from _slided import native

from . import _errors
from ._schema import Message, reply_class
from ._transport import AsyncReplies, AttemptFailed, Replies


class _Calls:
    name = "the engine"

    def __init__(self) -> None:
        self._open: set[native.Call] = set()

    def _begin(self, method: str, requests: list[Message], timeout: float | None) -> native.Call:
        try:
            call = native.Call(method, [request.SerializeToString() for request in requests], timeout)
        except native.StartError as failure:
            raise _errors.of_native(failure) from None
        self._open.add(call)
        return call

    def _end(self, call: native.Call) -> None:
        call.cancel()
        self._open.discard(call)

    def _cancel_all(self) -> None:
        for call in self._open.copy():
            call.cancel()


def _failed(failure: native.Failure) -> AttemptFailed:
    error = _errors.of_native(failure)
    return AttemptFailed(error, native.PUSHBACK if error.reason == "OVERLOADED" else 0)


class Local(_Calls):
    def start(self, method: str, requests: list[Message], timeout: float | None) -> Replies:
        read = reply_class(method).FromString
        call = self._begin(method, requests, timeout)
        try:
            replies, has_ended = call.poll()
            yield None
            yield from map(read, replies)
            while not has_ended:
                replies, has_ended = call.wait()
                yield from map(read, replies)
        except native.Failure as failure:
            raise _failed(failure) from None
        finally:
            self._end(call)

    def close(self) -> None:
        self._cancel_all()


class AsyncLocal(_Calls):
    async def start(self, method: str, requests: list[Message], timeout: float | None) -> AsyncReplies:
        read = reply_class(method).FromString
        call = self._begin(method, requests, timeout)
        try:
            replies, has_ended = call.poll()
            yield None
            while True:
                # Replies that are always ready would keep other tasks from running, and this from being cancelled.
                await asyncio.sleep(0)
                for reply in replies:
                    yield read(reply)
                if has_ended:
                    return
                replies, has_ended = await _waker(os.getpid()).poll(call)
        except native.Failure as failure:
            raise _failed(failure) from None
        finally:
            self._end(call)

    async def close(self) -> None:
        self._cancel_all()


_TOKENS = itertools.count()
_WAITING: dict[int, asyncio.Future[None]] = {}


class _Waker:
    """Wakes the tasks whose calls have more to give, from a thread, since those of the engine never take the GIL."""

    def __init__(self) -> None:
        threading.Thread(target=self._run, name="slided waker", daemon=True).start()

    async def poll(self, call: native.Call) -> tuple[list[bytes], bool]:
        """Polls a call, and if it has nothing to give, waits until it may have."""
        token = next(_TOKENS)
        woken = _WAITING[token] = asyncio.get_running_loop().create_future()
        try:
            replies, has_ended = call.poll(token)
            if not (replies or has_ended):
                await woken
            return replies, has_ended
        finally:
            del _WAITING[token]

    def _run(self) -> None:
        while True:
            if woken := _WAITING.get(native.next_woken()):
                # Its loop may have been closed.
                with suppress(RuntimeError):
                    woken.get_loop().call_soon_threadsafe(_resolve, woken)


def _resolve(woken: asyncio.Future[None]) -> None:
    if not woken.done():
        woken.set_result(None)


@cache
def _waker(process: int) -> _Waker:
    """A forked child has none of its parent's threads."""
    return _Waker()
