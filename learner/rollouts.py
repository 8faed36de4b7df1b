"""Collecting practice play. A job carries all that it needs, so any thread or machine can run it, or run it again."""

import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from padmimic.console.console import Console
from padmimic.console.state import States
from padmimic.games.rom import Rom
from padmimic.interfaces import Buttons, Flags, Floats, Ints, Ram
from padmimic.learner.intents import DECISION_FRAMES
from padmimic.learner.network import Network, fast_arithmetic
from padmimic.learner.policy import PATIENCE, WHIM_DECISIONS, LearnedPolicy, choose
from padmimic.learner.runs import on_first_pad, stick
from padmimic.learner.starts import CELLS_PER_STAGE, SAFE_FRAMES, cells_of

STEPS = 64
LONGEST_EPISODE = 4 * STEPS
STICKY = 0.25  # on every second console, so that the policy leans on exact timing no more than it must
PLAY_ON_AFTER_DEATH = 0.2  # so that it also meets the game as it is after one
STALL_FAILURE = 0.01  # each decision of a game that is stuck counts as this much of a death
FOUND_PER_JOB = 48


@dataclass
class Games:
    """A job's games, as they are carried from one rollout to the next."""

    states: States
    earlier: Ram
    memory: Floats
    teacher_memory: Floats
    held: Buttons
    age: Ints  # in decisions
    furthest: Floats  # the most progress in this episode; -1 at its start
    frames_without_headway: Ints

    @classmethod
    def at(cls, states: States, player: LearnedPolicy, teacher: LearnedPolicy | None) -> Self:
        count = len(states)
        return cls(
            states.copy(),
            states["ram"].copy(),
            np.zeros((count, player.model.memory_size), np.float32),
            np.zeros((count, teacher.model.memory_size if teacher else 0), np.float32),
            np.zeros(count, np.uint16),
            np.zeros(count, np.int64),
            np.full(count, -1, np.float32),
            np.zeros(count, np.int64),
        )

    def put(self, rows: Ints, others: Self) -> None:
        for name, values in vars(self).items():
            values[rows] = getattr(others, name)


@dataclass(frozen=True)
class Job:
    rom: Rom
    player: LearnedPolicy
    teacher: LearnedPolicy | None  # labels each state, if there is one
    teacher_share: float  # of the games that the teacher plays itself
    games: Games
    starts: States
    seed: int


@dataclass(frozen=True)
class Rollout:
    """Arrays begin (STEPS, games)."""

    features: Floats
    memory: Floats
    chances: Floats  # the teacher's, or else the player's
    choices: Ints
    rewards: Floats
    ended: Flags  # nothing that comes after counts for this step
    alive: Flags  # the choice mattered
    values: Floats  # with one more step, to carry on from
    games: Games
    found: States
    passes: np.ndarray  # by cell
    failures: np.ndarray


def collect(job: Job) -> Rollout:
    table = _Table(job)
    # Only here is an episode cut short, since the last rollout's final value stands for the rest of it.
    table.restart(table.games.age >= LONGEST_EPISODE)
    steps = [table.step() for _ in range(STEPS // 3)]
    watched = table.random.permutation(len(table.games.age))[:FOUND_PER_JOB]
    found = table.games.states[watched]
    steps += [table.step() for _ in range(STEPS - len(steps))]
    features, memory, chances, choices, rewards, ended, alive, values = map(np.stack, zip(*steps, strict=True))
    safe = ~ended[STEPS // 3 :][: SAFE_FRAMES // DECISION_FRAMES, watched].any(axis=0)
    found = found[safe & job.player.game.in_play(found["ram"])]
    values = np.concatenate([values, table.look(job.player, table.games.memory)[2][None]])
    played = features, memory, chances, choices, rewards, ended, alive, values
    return Rollout(*played, table.games, found, table.passes, table.failures)


class _Table:
    """A job's games while they are played."""

    def __init__(self, job: Job) -> None:
        self._job, self._game = job, job.player.game
        self.random = np.random.default_rng(job.seed)
        self.games = copy.deepcopy(job.games)
        self._console = Console(job.rom, threads=1)
        self._console.states = self.games.states
        self.passes, self.failures = np.zeros((2, self._game.stage_count * CELLS_PER_STAGE))
        self._lasting_rolls = self.random.random((WHIM_DECISIONS, len(self.games.age)), np.float32)

    def restart(self, which: Flags) -> None:
        if len(rows := np.flatnonzero(which)):
            starts = self._job.starts[self.random.integers(len(self._job.starts), size=len(rows))]
            self.games.put(rows, Games.at(starts, self._job.player, self._job.teacher))

    def look(self, policy: LearnedPolicy, memory: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Features, chances, values and new memory."""
        features = self._game.features(policy.inputs, self.games.earlier, self._console.read())
        return features, *_assess(policy, features, memory)

    def step(self) -> tuple[np.ndarray, ...]:
        job, game, games, random = self._job, self._game, self.games, self.random
        count, ram, memory = len(games.age), self._console.read(), games.memory.copy()
        features, chances, values, games.memory[:] = self.look(job.player, memory)
        stuck = games.frames_without_headway > PATIENCE
        whims = self._lasting_rolls[games.age // WHIM_DECISIONS % WHIM_DECISIONS, np.arange(count)]
        rolls = np.where(stuck, whims, random.random(count, np.float32))
        choices = choose(chances, np.full(count, job.player.temperature), rolls)
        buttons = job.player.buttons(choices, ram)
        if job.teacher:
            _, chances, _, games.teacher_memory[:] = self.look(job.teacher, games.teacher_memory)
            taught = job.teacher.buttons(choose(chances, np.ones(count), rolls), ram)
            buttons = np.where(np.arange(count)[:, None] < job.teacher_share * count, taught, buttons)
        buttons = stick(buttons, games.held, random.random(buttons.shape) < np.arange(count)[:, None] % 2 * STICKY)
        self._console.step(on_first_pad(buttons))

        after = self._console.read()
        alive, dying, progress = ~game.dying(ram), game.dying(after), game.progress(after)
        over = (progress >= 1) | ~game.started(after) | self._console.jammed() | (game.stage(after) != game.stage(ram))
        cells, reached = cells_of(game, ram), np.floor(games.furthest * CELLS_PER_STAGE)
        np.add.at(self.passes, cells, (reached >= 0) & (np.floor(progress * CELLS_PER_STAGE) > reached))
        np.add.at(self.failures, cells, (dying & alive) + STALL_FAILURE * stuck)
        gained = (progress > games.furthest) | (game.damage(ram, after) > 0)
        games.frames_without_headway = np.where(gained, 0, games.frames_without_headway + DECISION_FRAMES)
        games.furthest = np.maximum(games.furthest, progress)
        games.earlier[:], games.held[:], games.age = ram, buttons[:, -1], games.age + 1
        self.restart(over | dying & alive & (random.random(count) > PLAY_ON_AFTER_DEATH))
        return features, memory, chances, choices, game.reward(ram, after), dying | over, alive, values


def _assess(policy: LearnedPolicy, features: Floats, memory: Floats) -> tuple[Floats, Floats, Floats]:
    if isinstance(policy.model, Network):
        with fast_arithmetic(policy.model.scales.device):
            return policy.model.assess(features, memory)
    chances, memory = policy.model.probabilities(features, memory)
    return chances, np.zeros(len(features), np.float32), memory
