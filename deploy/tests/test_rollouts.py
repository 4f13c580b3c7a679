"""A drain and a rolling update, as clients with their default timers see them."""

import pytest

from disruptions import Runs


@pytest.mark.parametrize("name", ["drain", "rollout"])
def test_no_call_fails(disruptions: Runs, name: str) -> None:
    outcomes = disruptions[name].result()
    failures = {client: [call for call in calls if call != "ok"] for client, calls in outcomes.items()}
    print(f"{sum(map(len, outcomes.values()))} calls from {len(outcomes)} clients")
    assert not {client: (len(errors), errors[0]) for client, errors in failures.items() if errors}
