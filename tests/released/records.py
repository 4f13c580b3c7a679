"""The text files beside this one, each line of which is a name that the release offered."""

from pathlib import Path

HERE = Path(__file__).parent


def lines(file: str) -> set[str]:
    return set((HERE / file).read_text().splitlines())


def check(offered: dict[str, set[str]]) -> bool:
    """Prints the recorded lines that are no longer offered, and says whether all are."""
    promised = [(file, line) for file in offered for line in sorted(lines(file))]
    missing = [f"{file}: `{line}` is gone" for file, line in promised if line not in offered[file]]
    print(*missing, f"{len(promised) - len(missing)} passed, {len(missing)} failed", sep="\n")
    return not missing


def write(offered: dict[str, set[str]]) -> None:
    for file, names in offered.items():
        (HERE / file).write_text("".join(f"{name}\n" for name in sorted(names)))
