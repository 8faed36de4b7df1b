"""Policies that learn nothing, for others to be measured against."""

import numpy as np

from padmimic.interfaces import RIGHT, B, Buttons, Ints, Policy, Ram
from padmimic.learner.dice import Dice
from padmimic.learner.intents import INTENTS, press


class RandomPolicy:
    """A direction, jump and fire by chance at each decision."""

    def reset(self, seeds: Ints) -> None:
        self._dice = Dice(seeds)

    def act(self, ram: Ram) -> Buttons:
        choices = (self._dice.roll() * len(INTENTS)).astype(int)
        return press(np.array(INTENTS, np.uint16)[choices], np.zeros(len(ram), bool))


class RightAndShoot:
    def reset(self, seeds: Ints) -> None:
        self._plan = press(np.full(len(seeds), RIGHT | B, np.uint16), np.zeros(len(seeds), bool))

    def act(self, ram: Ram) -> Buttons:
        return self._plan


BASELINES: dict[str, type[Policy]] = {"random": RandomPolicy, "right-and-shoot": RightAndShoot}
