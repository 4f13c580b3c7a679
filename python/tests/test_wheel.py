"""What the wheel says of itself, and the example. .ci/python puts that beside these tests."""

import re
from importlib import metadata

import gymnasium
import gymnasium_env
import pytest
from gymnasium.utils.env_checker import check_env
from markdown_it import MarkdownIt
from support import run

import slided

PAGE = metadata.metadata("slided").json["description"]


def test_the_page_has_no_link_that_an_index_could_not_follow():
    html = MarkdownIt("js-default").render(PAGE)
    assert "<table>" in html
    assert all(link.startswith("https://") for link in re.findall(r'(?:href|src)="([^"]*)', html))


def test_the_pages_code_runs():
    assert run("".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))).startswith("31 ")


@pytest.mark.filterwarnings("error")
def test_the_example_is_a_sound_environment():
    check_env(gymnasium.make("SlidingPuzzle-v0").unwrapped)


def test_its_reward_is_the_change_in_distance():
    env = gymnasium_env.SlidingPuzzle(3, 3, distance=12)
    tiles, info = env.reset(seed=1)
    env.action_space.seed(1)
    for step in range(100):
        action = env.action_space.sample() if step < 20 else slided.optimal_moves([tiles])[0].argmax()
        before = info["distance"]
        tiles, reward, is_solved, _, info = env.step(action)
        assert before - reward == info["distance"] == slided.solve(tiles, quality="optimal").length
        if is_solved:
            break
    assert info["distance"] == 0
