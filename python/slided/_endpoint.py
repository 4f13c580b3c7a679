"""Where a daemon is, and what a channel needs to reach it."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from ._daemon import Daemon
from ._errors import invalid
from ._schema import SERVICE

PathLike: TypeAlias = str | os.PathLike[str]
Options: TypeAlias = tuple[tuple[str, int | str], ...]

# As in deploy/service-config.json. Retries are the connection's, because gRPC's own stop once a reply has begun.
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "healthCheckConfig": {"serviceName": SERVICE.full_name},
}
_REMOTE: Options = (
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    # A retry is of use only if the channel has tried to connect again since the last one.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Ends a call whose peer has vanished. Proxies built on gRPC refuse pings that come more often.
    ("grpc.keepalive_time_ms", 300_000),
)
# gRPC would send even loopback calls to the proxy in `http_proxy`.
_PRIVATE: Options = (("grpc.enable_http_proxy", 0),)


@dataclass(frozen=True)
class Endpoint:
    target: str
    options: Options
    token: str | None = field(repr=False)
    tls: tuple[bytes | None, ...] = field(default=(), repr=False)
    """For TLS, the PEM of the authority, the key and the certificate, where they are given."""
    time_limit: float | None = None
    """The limit to ask for where the daemon's own default would be its --max-time."""

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.token}"),) if self.token else ()


def private(daemon: Daemon) -> Endpoint:
    # Its --max-time is a year, so that any limit can be asked for. The default is that of the command line.
    return Endpoint(f"ipv4:{daemon.address}", _PRIVATE, daemon.token, time_limit=60)


def remote(
    address: str, token: str | None, ca: PathLike | None, cert: PathLike | None, key: PathLike | None
) -> Endpoint:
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
        return Endpoint(target, _REMOTE, token)
    return Endpoint(
        target, _REMOTE, token, tuple(Path(path).read_bytes() if path else None for path in (ca, key, cert))
    )
