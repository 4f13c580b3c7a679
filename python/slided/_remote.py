"""Carries calls to a daemon, over gRPC. Only a client with an address imports this, and so grpcio."""

import asyncio
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import grpc
import grpc.aio
from google.rpc import error_details_pb2, status_pb2  # type: ignore[import-untyped]

from ._errors import invalid, of_failure
from ._schema import SERVICE, Message, message_class, reply_class
from ._transport import AsyncReplies, AttemptFailed, Replies

_Path: TypeAlias = str | os.PathLike[str]

# As in deploy/service-config.json. Retries are the connection's, because gRPC's own stop once a reply has begun.
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "healthCheckConfig": {"serviceName": SERVICE.full_name},
}
_OPTIONS = (
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    # A retry is of use only if the channel has tried to connect again since the last one.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Ends a call whose peer has vanished. Proxies built on gRPC refuse pings that come more often.
    ("grpc.keepalive_time_ms", 300_000),
)
# Reads replies on the caller's thread, where gRPC would start one for each call.
_NO_THREAD = "SingleThreadedUnaryStream", 1


@dataclass(frozen=True)
class Endpoint:
    """Where a daemon is, and what a channel needs to reach it."""

    target: str
    token: str | None = field(repr=False)
    tls: tuple[bytes | None, ...] = field(default=(), repr=False)
    """For TLS, the PEM of the authority, the key and the certificate, where they are given."""

    def transport(self) -> "Remote":
        return Remote(self)

    def async_transport(self) -> "AsyncRemote":
        return AsyncRemote(self)

    def open(self, library: Any, *options: tuple[str, int]) -> Any:
        """A channel of `grpc` or of `grpc.aio`."""
        if self.tls:
            return library.secure_channel(self.target, grpc.ssl_channel_credentials(*self.tls), _OPTIONS + options)
        return library.insecure_channel(self.target, _OPTIONS + options)

    def start(self, channel: Any, name: str, requests: list[Message], timeout: float | None) -> Any:
        """Starts a call on a channel of either kind. On the wire, a single reply is a stream of one."""
        method = SERVICE.methods_by_name[name]
        kind = channel.stream_stream if method.client_streaming else channel.unary_stream
        write = message_class(method.input_type.name).SerializeToString
        call = kind(f"/{SERVICE.full_name}/{name}", write, reply_class(name).FromString)
        metadata = (("authorization", f"Bearer {self.token}"),) if self.token else ()
        return call(iter(requests) if method.client_streaming else requests[0], timeout=timeout, metadata=metadata)


class Remote:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.target
        self._endpoint = endpoint
        self._open: tuple[int, grpc.Channel] | None = None

    def start(self, method: str, requests: list[Message], timeout: float | None) -> Replies:
        # A channel does not serve a forked child.
        opened = self._open
        if not opened or opened[0] != os.getpid():
            opened = self._open = os.getpid(), self._endpoint.open(grpc, _NO_THREAD)
        replies = self._endpoint.start(opened[1], method, requests, timeout)
        try:
            yield None
            yield from replies
        except grpc.RpcError as failure:
            raise _failed(failure) from None
        finally:
            replies.cancel()

    def close(self) -> None:
        opened, self._open = self._open, None
        if opened:
            opened[1].close()


class AsyncRemote:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.target
        self._endpoint = endpoint
        self._open: tuple[asyncio.AbstractEventLoop, grpc.aio.Channel] | None = None

    async def start(self, method: str, requests: list[Message], timeout: float | None) -> AsyncReplies:
        # A channel belongs to the event loop in which it was opened.
        loop = asyncio.get_running_loop()
        if not self._open or self._open[0] is not loop:
            self._open = loop, self._endpoint.open(grpc.aio)
        replies = self._endpoint.start(self._open[1], method, requests, timeout)
        try:
            yield None
            while (reply := await replies.read()) is not grpc.aio.EOF:
                yield reply
        except grpc.RpcError as failure:
            raise _failed(failure) from None
        finally:
            replies.cancel()

    async def close(self) -> None:
        opened, self._open = self._open, None
        if opened:
            await opened[1].close(None)


def _failed(failure: Any) -> AttemptFailed:
    trailers = {key: value for key, value in failure.trailing_metadata() or ()}
    info = error_details_pb2.ErrorInfo()
    for detail in status_pb2.Status.FromString(trailers.get("grpc-status-details-bin", b"")).details:
        detail.Unpack(info)
    code = failure.code()
    message = failure.details() or f"the call failed with {code.name}"
    error = of_failure(code.value[0], info.reason or code.name, message, info.metadata)
    return AttemptFailed(error, int(trailers.get("grpc-retry-pushback-ms", 0)) / 1000)


def endpoint(address: str, token: str | None, ca: _Path | None, cert: _Path | None, key: _Path | None) -> Endpoint:
    """Takes an address as `--server` does, or any target of gRPC's, such as dns:///host:50051."""
    scheme, _, rest = address.partition("://")
    has_tls_files = bool(ca or cert or key)
    if not address.strip():
        raise invalid("address", "it is empty")
    # The address is quoted in errors, so this one must not get that far.
    if "@" in address:
        raise invalid("address", "it takes no user name or password. Give a token")
    if scheme == "http" and has_tls_files:
        raise invalid("address", "TLS needs https://, not http://")
    if bool(cert) != bool(key):
        raise invalid("tls_cert", "it and tls_key go together")
    # A token that was read from a file ends with a line break.
    token = token and token.strip()
    if token and not all("!" <= character <= "~" for character in token):
        raise invalid("token", "it must be printable ASCII with no spaces")

    target = rest.rstrip("/") if scheme in ("http", "https") else address
    if scheme == "http" and not target.rpartition(":")[2].isdigit():
        target += ":80"
    if scheme != "https" and not has_tls_files:
        return Endpoint(target, token)
    return Endpoint(target, token, tuple(Path(path).read_bytes() if path else None for path in (ca, key, cert)))
