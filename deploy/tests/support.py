"""Running programs, and waiting for what they do."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]

DEPLOY = Path(__file__).resolve().parent.parent
SLIDED = Path(os.environ["SLIDED"])
# Only a broken test waits this long.
PATIENCE = 120


def run(*command: str | Path, stdin: str = "", warnings_fail: bool = False) -> str:
    """Returns a command's standard output. A failure raises its standard error."""
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, check=False, timeout=PATIENCE, cwd=DEPLOY.parent
    )
    if done.returncode or (warnings_fail and done.stderr):
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


@contextmanager
def background(log: Path, *command: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield process
        finally:
            process.kill()


def until(what: str, probe: Callable[[], T | None], patience: float = PATIENCE) -> T:
    """Returns the probe's first true result. A command that fails counts as a false one."""
    deadline, failure = time.monotonic() + patience, None
    while time.monotonic() < deadline:
        try:
            if result := probe():
                return result
        except RuntimeError as error:
            failure = error
        time.sleep(0.1)
    raise TimeoutError(f"gave up waiting for {what}") from failure


def free_port(host: str = "127.0.0.1") -> int:
    with socket.create_server((host, 0)) as listener:
        return int(listener.getsockname()[1])


def write_certificate(folder: Path) -> tuple[Path, Path]:
    """Writes tls.crt and tls.key for localhost. The certificate is its own authority."""
    certificate, key = folder / "tls.crt", folder / "tls.key"
    run(
        *("openssl", "req", "-x509", "-noenc", "-newkey", "rsa:2048", "-subj", "/CN=localhost"),
        *("-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=critical,CA:FALSE"),
        *("-out", certificate, "-keyout", key),
    )
    return certificate, key
