"""The option for the length of a batch, and a daemon with default settings."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from daemon import Daemon, serve


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--items", type=int, default=20_000, help="the number of items in each batch")


@pytest.fixture
def daemon(tmp_path: Path) -> Iterator[Daemon]:
    with serve(tmp_path) as daemon:
        yield daemon
