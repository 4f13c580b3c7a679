"""Boards, an independent replay, what a notebook shows, and the processes that tests start."""

import base64
import json
import re
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from IPython.core.formatters import DisplayFormatter

import slided

# Only a broken test waits this long.
PATIENCE = 300
BINARY = Path(sys.executable).with_name("slided")

NEAR = "1 2 3/4 5 6/0 7 8"
FARTHEST = "8 6 7/2 5 4/3 0 1"
UNSOLVABLE = "1 2 3/4 5 6/8 7 0"
SOLVED = (1, 2, 3, 4, 5, 6, 7, 8, 0)
# No machine proves a solution of this board.
HOPELESS = "/".join(" ".join(str(tile) for tile in range(48 - 7 * row, 41 - 7 * row, -1)) for row in range(7))


def play(board, moves):
    """The tiles after some moves, each a letter for where a tile goes."""
    board = slided.Board(board)
    tiles, blank = list(board.tiles), board.tiles.index(0)
    for letter in moves:
        dx, dy = {"U": (0, 1), "D": (0, -1), "L": (1, 0), "R": (-1, 0)}[letter]
        x, y = blank % board.width + dx, blank // board.width + dy
        assert 0 <= x < board.width
        assert 0 <= y < board.height
        cell = y * board.width + x
        tiles[blank], tiles[cell], blank = tiles[cell], 0, cell
    return tuple(tiles)


def shown(value):
    return DisplayFormatter().format(value)[0]


def picture(solution):
    [data] = re.findall(r'base64,([^"]*)', shown(solution)["text/html"])
    return base64.b64decode(data).decode()


def eventually(look):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@dataclass
class Server:
    address: str
    admin: str

    def metric(self, pattern):
        with build_opener(ProxyHandler({})).open(f"http://{self.admin}/metrics") as reply:
            [value] = re.findall(rf"^{pattern} (\d+)", reply.read().decode(), re.MULTILINE)
        return int(value)


@contextmanager
def serve(folder, *flags):
    log = folder / "log"
    command = BINARY, "serve", "--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0", "--log-format=json", *flags
    with log.open("wb") as output, subprocess.Popen(command, stderr=output) as process:

        def serving():
            assert process.poll() is None, log.read_text()
            return re.search(r'^.*"serving".*\n', log.read_text(), re.MULTILINE)

        try:
            line = json.loads(eventually(serving)[0])
            yield Server(line["address"], line["admin_address"])
        finally:
            process.kill()


@contextmanager
def interpreter(program, **options):
    """Runs a program in a process group of its own, as a shell would."""
    # A test run in the background inherits SIGINT as ignored.
    prelude = f"import os, signal, slided\nsignal.signal({signal.SIGINT:d}, signal.default_int_handler)\n"
    command = sys.executable, "-u", "-W", "error::ResourceWarning", "-c", prelude + textwrap.dedent(program)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def run(program, **options):
    """What a program prints, if it ends well."""
    with interpreter(program, **options) as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, err
    return out
