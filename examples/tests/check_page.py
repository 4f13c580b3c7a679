"""Usage: check_page.py PAGE ADDRESS

Runs each `$ command` in a page's console blocks against the daemon at ADDRESS, and compares what it
prints with the lines that follow. There, `...` stands for any text, and white space is free.
"""

import doctest
import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A command goes on over indented lines, and its output runs to the next prompt.
EXAMPLE = re.compile(r"^\$ (.*\n(?: .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def passes(command: str, expected: str, address: str) -> bool:
    script = ["bash", "-o", "pipefail", "-c", command.replace("127.0.0.1:50051", address)]
    done = subprocess.run(script, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120, check=False)
    same = doctest.OutputChecker().check_output(squeeze(expected), squeeze(done.stdout), doctest.ELLIPSIS)
    if same and (done.returncode != 0) == expected.startswith("ERROR"):
        return True
    print(f"$ {command}should print\n{expected}but exited with {done.returncode} after\n{done.stdout}")
    return False


def squeeze(text: str) -> str:
    return "".join(text.split())


def main(page: str, address: str) -> int:
    examples = [example for block in BLOCK.findall(Path(page).read_text()) for example in EXAMPLE.findall(block)]
    passed = sum(passes(command, expected, address) for command, expected in examples)
    print(f"{passed} passed, {len(examples) - passed} failed")
    return 0 if examples and passed == len(examples) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
