"""The tests call the installed package. See .ci/python."""

import faulthandler
import os

import pytest
from support import PATIENCE, serve


@pytest.fixture(scope="session", autouse=True)
def _table_folder(tmp_path_factory):
    os.environ["SLIDED_TABLE_DIR"] = str(tmp_path_factory.mktemp("tables"))


@pytest.fixture(autouse=True)
def _no_test_hangs():
    faulthandler.dump_traceback_later(PATIENCE, exit=True, file=2)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture
def server(tmp_path):
    with serve(tmp_path) as server:
        yield server
