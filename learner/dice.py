"""Random numbers for a batch of games."""

from enum import IntEnum

import numpy as np

from padmimic.interfaces import Floats, Ints

BLOCK = 1024


class Purpose(IntEnum):
    POLICY = 0
    STICKY = 1


class Dice:
    """Each game rolls from its own seed, so its run does not depend on which others share its batch."""

    def __init__(self, seeds: Ints, purpose: Purpose = Purpose.POLICY) -> None:
        self._sources = [np.random.default_rng([seed, purpose]) for seed in seeds]
        self._rolls = np.empty((0, len(seeds)), np.float32)

    def roll(self) -> Floats:
        """One number from 0 up to 1 for each game."""
        if not len(self._rolls):
            self._rolls = np.stack([source.random(BLOCK, np.float32) for source in self._sources], axis=1)
        roll, self._rolls = self._rolls[0], self._rolls[1:]
        return roll
