"""The disruptions wait for minutes, so they start before the first test and go on beside the others."""

from collections.abc import Iterator

import pytest

from disruptions import Runs, start_all


@pytest.fixture(scope="session", autouse=True)
def disruptions(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runs]:
    if any(test.path.name == "test_rollouts.py" for test in request.session.items):
        with start_all(tmp_path_factory.mktemp("disruptions")) as runs:
            yield runs
    else:
        yield {}
