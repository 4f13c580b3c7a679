"""The daemon under test."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

SLIDED = os.environ["SLIDED"]
# Only a broken test waits this long.
PATIENCE = 120


@dataclass(frozen=True)
class Daemon:
    address: str
    pid: int

    def peak_mib(self) -> int:
        """The most memory that it has had resident so far."""
        [kib] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(kib) // 1024


@contextmanager
def serve(folder: Path, *flags: str) -> Iterator[Daemon]:
    log = folder / "log"
    command = SLIDED, "serve", "--listen=127.0.0.1:0", f"--table-dir={folder}", "--log-format=json", *flags
    with log.open("wb") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (serving := re.search(r'^.*"serving".*\n', log.read_text(), re.MULTILINE)):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"the daemon did not start: {log.read_text()}")
                time.sleep(0.05)
            yield Daemon(json.loads(serving[0])["address"], process.pid)
        finally:
            process.kill()


def scramble(*arguments: str) -> list[tuple[list[int], int]]:
    """Seeded square boards, each as its tiles and its distance, which is 0 unless the arguments bound it."""
    command = SLIDED, "scramble", "--seed=1", "--json", *arguments
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=PATIENCE).stdout.splitlines()
    return [(reply["board"]["tiles"], reply.get("distance", 0)) for reply in map(json.loads, lines)]
