import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import padmimic
from padmimic.interfaces import RIGHT, B

FORWARD = padmimic.INTENTS.index(RIGHT | B)


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize("observation", ["compact", "full", "ram", "bytes"])
def test_gymnasiums_checker_passes(observation):
    check_env(padmimic.make_env("outpost", observation, render_mode="rgb_array"))


def test_a_vector_environment_ends_at_game_over_and_starts_again():
    games = padmimic.make_env("outpost", num_envs=3, stage=2, lives=1)
    first, _ = games.reset(seed=1)
    total, terminated = 0, np.zeros(3, bool)
    while not terminated[0]:
        observations, rewards, terminated, truncated, info = games.step(np.full(3, FORWARD))
        assert observations in games.observation_space
        assert not truncated.any() and not info["cleared"].any()
        total += rewards[0]
    assert total != 0
    observations, rewards, terminated, _, info = games.step(np.full(3, FORWARD))
    assert (rewards[0], terminated[0], info["stage"][0]) == (0, False, 2)
    assert observations[0, 0] == first[0, 0]
