"""Runs calls over a channel, blocking or in asyncio, with a timeout and retries."""

import asyncio
import os
import random
import time
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import grpc
import grpc.aio

from . import _daemon, _endpoint, _errors
from ._call import Call
from ._endpoint import Endpoint
from ._schema import SERVICE, message_class

T = TypeVar("T")

# The seconds before the first retry, which double up to the second figure.
_PAUSES = 0.25, 2.0
# gRPC takes a far longer timeout to have passed already.
_LONGEST_TIMEOUT = 365 * 24 * 3600.0
# Reads replies on the caller's thread, where gRPC would start one for each call.
_NO_THREAD = "SingleThreadedUnaryStream", 1


@dataclass(frozen=True)
class Settings:
    endpoint: Endpoint | None = None
    """None stands for the private daemon."""
    timeout: float | None = None
    retries: int = 4


class _Attempts:
    """The time and the retries that a call has left."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._retries = settings, 0
        self._deadline = (
            None if settings.timeout is None else time.monotonic() + min(settings.timeout, _LONGEST_TIMEOUT)
        )

    def timeout(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def judge(self, endpoint: Endpoint, failure: Any) -> float | _errors.Error:
        """The seconds to wait before the next attempt, or the error if there is to be none."""
        trailers = {key: value for key, value in failure.trailing_metadata() or ()}
        error = _errors.of_status(failure.code(), failure.details() or "", trailers)
        if not isinstance(error, _errors.UnavailableError):
            return error
        pause = min(_PAUSES[0] * 2.0 ** min(self._retries, 10), _PAUSES[1])
        pause = max(pause, int(trailers.get("grpc-retry-pushback-ms", 0)) / 1000) * random.uniform(1, 1.2)
        self._retries += 1
        if self._retries <= self._settings.retries and ((left := self.timeout()) is None or pause < left):
            return pause
        return replace(error, message=f"{endpoint.target} is unavailable: {error}")


def _start(channel: Any, endpoint: Endpoint, call: Call[object], timeout: float | None) -> Any:
    """Starts an attempt on a channel of either kind. On the wire, a single reply is a stream of one."""
    method, requests = SERVICE.methods_by_name[call.method], call.begin(endpoint.time_limit)
    kind, sent = (
        (channel.stream_stream, iter(requests)) if method.client_streaming else (channel.unary_stream, *requests)
    )
    write, read = (
        message_class(method.input_type.name).SerializeToString,
        message_class(method.output_type.name).FromString,
    )
    return kind(f"/{SERVICE.full_name}/{method.name}", write, read)(sent, timeout=timeout, metadata=endpoint.metadata)


def _open(library: Any, endpoint: Endpoint, *options: tuple[str, int]) -> Any:
    if endpoint.tls:
        return library.secure_channel(
            endpoint.target, grpc.ssl_channel_credentials(*endpoint.tls), endpoint.options + options
        )
    return library.insecure_channel(endpoint.target, endpoint.options + options)


class Connection:
    """Blocks. Any number of threads may share it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._open: tuple[object, grpc.Channel] | None = None

    def run(self, call: Call[T]) -> T:
        attempts = _Attempts(self._settings)
        while True:
            endpoint = self._settings.endpoint or _endpoint.private(_daemon.ensure())
            replies = _start(self._channel(endpoint), endpoint, call, attempts.timeout())
            try:
                for reply in replies:
                    if not call.receive(reply):
                        break
                return call.result()
            except grpc.RpcError as failure:
                outcome = attempts.judge(endpoint, failure)
            finally:
                # After Ctrl-C, this is what ends the search.
                replies.cancel()
            if isinstance(outcome, _errors.Error):
                return call.fail(outcome)
            time.sleep(outcome)

    def _channel(self, endpoint: Endpoint) -> grpc.Channel:
        # A channel serves neither a forked child nor a private daemon's successor.
        key, opened = (os.getpid(), endpoint), self._open
        if not opened or opened[0] != key:
            opened = self._open = key, _open(grpc, endpoint, _NO_THREAD)
        return opened[1]

    def close(self) -> None:
        opened, self._open = self._open, None
        if opened:
            opened[1].close()


class AsyncConnection:
    """The same in asyncio."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._open: tuple[object, grpc.aio.Channel] | None = None

    async def run(self, call: Call[T]) -> T:
        attempts = _Attempts(self._settings)
        while True:
            endpoint = self._settings.endpoint
            endpoint = endpoint or _endpoint.private(_daemon.running() or await asyncio.to_thread(_daemon.ensure))
            replies = _start(self._channel(endpoint), endpoint, call, attempts.timeout())
            try:
                while (reply := await replies.read()) is not grpc.aio.EOF and call.receive(reply):
                    pass
                return call.result()
            except grpc.RpcError as failure:
                outcome = attempts.judge(endpoint, failure)
            finally:
                replies.cancel()
            if isinstance(outcome, _errors.Error):
                return call.fail(outcome)
            await asyncio.sleep(outcome)

    def _channel(self, endpoint: Endpoint) -> grpc.aio.Channel:
        # A channel belongs to the event loop in which it was opened.
        key = asyncio.get_running_loop(), endpoint
        if not self._open or self._open[0] != key:
            self._open = key, _open(grpc.aio, endpoint)
        return self._open[1]

    async def close(self) -> None:
        opened, self._open = self._open, None
        if opened:
            await opened[1].close(None)


PRIVATE = Connection(Settings())
