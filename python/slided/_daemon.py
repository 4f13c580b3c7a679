"""The private daemon: one for each process, started by the first call that needs it.

It stops when its standard input ends. This process holds the other end of that pipe, and the system closes it however
the process ends.
"""

import atexit
import io
import json
import logging
import os
import secrets
import subprocess
import sys
import threading
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from ._errors import UnavailableError

# The variables that tune the engine. The others are for a daemon that serves the network.
_SETTINGS = {
    f"SLIDED_{name}" for name in ("WORKERS", "CACHE_MB", "TABLE_DIR", "TABLE_MB", "NO_TABLE_WRITES", "PREPARE")
}
_FLAGS = "--listen=127.0.0.1:0", "--no-page", "--max-time=365d", "--drain-time=1s", "--log-format=json"
# The seconds for which an exit waits for the daemon before it kills it.
_STOP_TIME = 5

_log = logging.getLogger("slided")


class Daemon:
    """A running `slided serve`. It asks for a token, because other users of the machine can reach its port."""

    def __init__(self) -> None:
        self.token = secrets.token_hex(16)
        with TemporaryDirectory() as folder, ExitStack() as on_failure:
            token_file = Path(folder, "token")
            token_file.write_text(self.token)
            self._process = _spawn("serve", *_FLAGS, "--stop-with-stdin", f"--token-file={token_file}")
            on_failure.enter_context(self._process)
            self.address = self._read_address()
            on_failure.pop_all()
        threading.Thread(target=self._relay_log, name="slided log", daemon=True).start()

    def _read_address(self) -> str:
        assert self._process.stderr
        complaints = []
        for line in self._process.stderr:
            record = _parse(line)
            if record["message"] == "serving":
                return record["address"]
            complaints.append(record["message"])
        cause = " ".join(complaints).strip() or f"it ended with status {self._process.wait()}"
        raise UnavailableError("UNAVAILABLE", f"the private daemon did not start: {cause}")

    def _relay_log(self) -> None:
        assert isinstance(self._process.stderr, io.RawIOBase)
        with io.BufferedReader(self._process.stderr) as lines:
            for record in map(_parse, lines):
                level = logging.DEBUG if record.pop("level", None) == "INFO" else logging.WARNING
                record.pop("timestamp", None)
                _log.log(level, "%s %s", record.pop("message"), record or "")

    def is_running(self) -> bool:
        return self._process.poll() is None

    def release(self) -> None:
        """Closes this process's end of the pipe."""
        assert self._process.stdin
        self._process.stdin.close()
        self._process.poll()

    def stop(self) -> None:
        self.release()
        try:
            self._process.wait(_STOP_TIME)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _parse(line: bytes) -> dict[str, str]:
    """A line of the log. A panic or a refused setting is plain text."""
    text = line.decode(errors="replace").strip()
    return {"message": ""} | json.loads(text) if text.startswith("{") and text.endswith("}") else {"message": text}


def _spawn(*arguments: str) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name in _SETTINGS or name[:7] != "SLIDED_"}
    # In a group of its own, the daemon is spared the Ctrl-C that is meant for one call.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    else:
        flags = 0
    try:
        return subprocess.Popen(
            [_binary(), *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )
    except OSError as error:
        raise UnavailableError("UNAVAILABLE", f"the private daemon did not start: {error}") from error


def _binary() -> Path:
    """The binary that came in the wheel. Its folder need not be on PATH, where another release might be."""
    # `pip install --target` moves it next to the package, after it has recorded its place.
    places = [*Path(__file__).parents[1].glob("bin/slided*")]
    places += (Path(file.locate()) for file in metadata.files("slided") or ())
    for place in places:
        if place.name in ("slided", "slided.exe"):
            return place
    raise FileNotFoundError("the package was installed without its binary")


_lock = threading.Lock()
_current: Daemon | None = None


def running() -> Daemon | None:
    return _current if _current and _current.is_running() else None


def ensure() -> Daemon:
    """The private daemon, which is started now if there is none or it has died."""
    global _current
    with _lock:
        if not (daemon := running()):
            _stop()
            daemon = _current = Daemon()
        return daemon


@atexit.register
def _stop() -> None:
    if _current:
        _current.stop()


def _forget() -> None:
    """Keeps a forked child from holding its parent's daemon alive. It starts its own if it needs one."""
    global _current, _lock
    if _current:
        _current.release()
    _current, _lock = None, threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget)
