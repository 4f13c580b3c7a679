"""Usage: names.py check|record BINARY CHART

Lists the names that scripts, dashboards and values files rely on, as a binary and a chart offer them.
`check` fails if a line of the text files beside this one is no longer offered. `record` writes those files.
A flag is offered if its command accepts it, whether or not the help lists it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, build_opener

import records

# Only a broken run waits this long.
PATIENCE = 120

NEAR, UNSOLVABLE = "'1 2 3/4 5 6/0 7 8'", "'1 2 3/4 5 6/8 7 0'"
FIFTEEN = "'5 1 7 3/9 2 11 4/13 6 15 8/14 0 12 10'"
# JSON leaves out what is empty, so it takes several runs of a command to show all of its keys.
JSON_RUNS = {
    "solve": [f"{FIFTEEN} --quality optimal", f"{NEAR} --all", UNSOLVABLE],
    "check": [NEAR, UNSOLVABLE, f"{NEAR} --goal '1 2/3 0'"],
    "hint": [f"{FIFTEEN} --rate-moves --time-limit 1m", UNSOLVABLE],
    "scramble": ["3x3 --distance 10 --seed 1"],
    "verify": [
        f"{FIFTEEN} --moves D --grade --time-limit 1m",
        f"{NEAR} --moves LDUL --grade",
        f"{NEAR} --moves RR",
        f"{NEAR} --moves nonsense",
    ],
    "moves": [f"LL --board {NEAR}", "nonsense"],
    "prove": [f"{FIFTEEN} --journal journal"],
    "render": [NEAR, f"{NEAR} --moves RR"],
    "bench": ["4x4 --count 1"],
    "bench load": ["--duration 200ms --server {address}"],
}
DATA_SET_RUNS = "solve", "check", "hint", "hint --rate-moves", "verify --moves LL", "verify --moves LL --grade"


@dataclass(frozen=True)
class Slided:
    """The binary, with a table folder of its own and none of the caller's settings."""

    binary: str
    folder: Path

    def environment(self) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], "SLIDED_TABLE_DIR": str(self.folder)}

    def run(self, arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.binary, *shlex.split(arguments)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=self.environment(),
            timeout=PATIENCE,
            check=False,
        )

    def __call__(self, arguments: str) -> str:
        done = self.run(arguments)
        if not done.stdout:
            raise RuntimeError(f"`slided {arguments}` printed nothing but\n{done.stderr}")
        return done.stdout

    @contextmanager
    def serve(self) -> Iterator[dict[str, str]]:
        """Gives the line of the log that has the daemon's addresses."""
        log = self.folder / "log"
        command = self.binary, "serve", "--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0", "--log-format=json"
        with log.open("wb") as output, subprocess.Popen(command, stderr=output, env=self.environment()) as process:
            try:
                deadline = time.monotonic() + PATIENCE
                while not (serving := re.search(r'^.*"serving".*\n', log.read_text(), re.MULTILINE)):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"the daemon did not start: {log.read_text()}")
                    time.sleep(0.05)
                yield json.loads(serving[0])
            finally:
                process.kill()


def options(slided: Slided, command: str = "") -> Iterator[tuple[str, str]]:
    """Each command with each of its flags and arguments, as the text of its entry in the help."""
    text = slided(f"{command} -h")
    for entry in re.findall(r"^ {2,6}([-<\[].*(?:\n {7,}.*)*)", text, re.MULTILINE):
        yield command or "slided", " ".join(entry.split())
    for section in re.findall(r"^Commands:\n((?: .*\n)+)", text, re.MULTILINE):
        for name in re.findall(r"^  (?!help\b)(\S+)", section, re.MULTILINE):
            yield from options(slided, f"{command} {name}".strip())


def flags(slided: Slided) -> Iterator[str]:
    for command, entry in options(slided):
        names = [name for head in re.findall(r"^(?:-\w, )?--[\w-]+", entry) for name in head.split(", ")]
        yield from (f"{command} {name}" for name in names)
        for values in re.findall(r"\[possible values: (.*?)\]", entry):
            yield from (" ".join([command, *names[-1:], value]) for value in values.split(", "))


def accepts(slided: Slided, arguments: str) -> bool:
    """Whether a command knows a flag, and its value if one is given. `--help` ends the run before any work."""
    done = slided.run(f"{arguments.removeprefix('slided ')} --help --help")
    return done.returncode == 0 or re.search("a value is required|invalid value '--help'", done.stderr) is not None


def unlisted_flags(slided: Slided, listed: set[str]) -> Iterator[str]:
    """The recorded flags that their commands accept, though the help leaves them out."""
    for line in records.lines("flags.txt") - listed:
        # A command that took any word for an argument would seem to accept every flag.
        if accepts(slided, line) and not accepts(slided, f"{line.partition(' -')[0]} --no-such-flag"):
            yield line


def variables(slided: Slided) -> Iterator[str]:
    for command, entry in options(slided):
        for flag, variable in re.findall(r"(--[\w-]+).*\[env: (\w+)", entry):
            yield f"{command} {flag} {variable}"


def unlisted_variables(listed: set[str], unlisted_flags: set[str]) -> Iterator[str]:
    """An unlisted flag is taken to have the variable that the help of another command gives it."""
    pairs = {tuple(line.split()[-2:]) for line in listed}
    for line in unlisted_flags:
        yield from (f"{line} {variable}" for flag, variable in pairs if flag == line.split()[-1])


def leaves(value: object, path: str = "") -> Iterator[str]:
    """The path and JSON type of each plain value."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, f"{path}[]")
    else:
        types = {str: "string", bool: "boolean", int: "number", float: "number"}
        yield f"{path} {types.get(type(value), 'null')}"


def json_keys(slided: Slided, serving: dict[str, str]) -> Iterator[str]:
    for command, runs in JSON_RUNS.items():
        for arguments in runs:
            for line in slided(f"{command} {arguments.format_map(serving)} --json").splitlines():
                yield from (f"{command} {leaf}" for leaf in leaves(json.loads(line)))


def columns(slided: Slided) -> Iterator[str]:
    """The header of each kind of data set."""
    (slided.folder / "in.csv").write_text("board\n1 2 3/4 5 6/0 7 8\n")
    for command in DATA_SET_RUNS:
        slided.run(f"{command} --file in.csv --output out.csv").check_returncode()
        header = (slided.folder / "out.csv").read_text().splitlines()[0]
        yield from (f"{command}: {name}" for name in header.split(","))


def metrics(slided: Slided, serving: dict[str, str]) -> Iterator[str]:
    """Each family with its type, and each series with the names of its labels."""
    # Some series appear only after a call, or once there are tables.
    slided(f"solve {FIFTEEN} --quality optimal --server {serving['address']}")
    with build_opener(ProxyHandler({})).open(f"http://{serving['admin_address']}/metrics") as reply:
        page = reply.read().decode()
    yield from re.findall(r"^# TYPE (.*)", page, re.MULTILINE)
    for name, labels in re.findall(r"^(\w+)(?:{(.*)})? ", page, re.MULTILINE):
        yield name
        yield from (f"{name}{{{label}}}" for label in re.findall(r'(\w+)="', labels))


def chart_values(schema: dict[str, Any], path: str = "") -> Iterator[str]:
    """The path and type of each value. The chart refuses any that its schema lacks."""
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}{name} {inner['type']}"
        yield from chart_values(inner, f"{path}{name}.")


def survey(binary: str, chart: Path) -> dict[str, set[str]]:
    with TemporaryDirectory() as folder, (slided := Slided(os.path.abspath(binary), Path(folder))).serve() as serving:
        listed_flags = set(flags(slided))
        listed_variables = set(variables(slided))
        unlisted = set(unlisted_flags(slided, listed_flags))
        return {
            "flags.txt": listed_flags | unlisted,
            "variables.txt": listed_variables | set(unlisted_variables(listed_variables, unlisted)),
            "columns.txt": set(columns(slided)),
            "json-keys.txt": set(json_keys(slided, serving)),
            "metrics.txt": set(metrics(slided, serving)),
            "chart-values.txt": set(chart_values(json.loads((chart / "values.schema.json").read_text()))),
        }


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["check", binary, chart]:
            sys.exit(not records.check(survey(binary, Path(chart))))
        case ["record", binary, chart]:
            records.write(survey(binary, Path(chart)))
        case _:
            sys.exit(__doc__)
