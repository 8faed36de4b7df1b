"""Collecting practice play. A job carries all that it needs, so any thread or machine can run it, or run it again."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from padmimic.console.console import Console
from padmimic.console.state import States
from padmimic.games.rom import Rom
from padmimic.interfaces import Buttons, Flags, Floats, Ints, Ram
from padmimic.learner.intents import DECISION_FRAMES
from padmimic.learner.network import Network, fast_arithmetic
from padmimic.learner.policy import LearnedPolicy, choose
from padmimic.learner.runs import on_first_pad, stick
from padmimic.learner.starts import CELLS_PER_STAGE, SAFE_FRAMES, cells_of

STEPS = 64
LONGEST_EPISODE = 4 * STEPS
STICKY = 0.25  # on every second console, so that the policy leans on exact timing no more than it must
PLAY_ON_AFTER_DEATH = 0.2  # so that it also meets the game as it is after one
STALL_FAILURE = 0.1  # a rollout that gains nothing counts as this much of a death
FOUND_PER_JOB = 48


@dataclass
class Games:
    """A job's games, as they are carried from one rollout to the next."""

    states: States
    earlier: Ram
    memory: Floats
    teacher_memory: Floats
    held: Buttons
    age: Ints

    @classmethod
    def at(cls, states: States, player: LearnedPolicy, teacher: LearnedPolicy | None) -> Self:
        count = len(states)
        memories = (np.zeros((count, p.model.memory_size if p else 0), np.float32) for p in (player, teacher))
        return cls(states.copy(), states["ram"].copy(), *memories, np.zeros(count, np.uint16), np.zeros(count, int))  # type: ignore[call-arg, arg-type]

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
    entries: np.ndarray  # by cell
    failures: np.ndarray
    clears: int


def collect(job: Job) -> Rollout:
    player, teacher, game, random = job.player, job.teacher, job.player.game, np.random.default_rng(job.seed)
    games = Games(**{name: values.copy() for name, values in vars(job.games).items()})
    console = Console(job.rom, threads=1)
    console.states = games.states
    count = len(games.age)
    entries, failures = np.zeros((2, game.stage_count * CELLS_PER_STAGE))

    def restart(which: Flags) -> None:
        rows = np.flatnonzero(which)
        if len(rows):
            games.put(rows, Games.at(job.starts[random.integers(len(job.starts), size=len(rows))], player, teacher))

    # Only here is an episode cut short, since the last rollout's final value stands for the rest of it.
    restart(games.age >= LONGEST_EPISODE)
    steps, clears, furthest = [], 0, np.zeros(count, int)
    sticky = np.arange(count)[:, None] % 2 * STICKY
    taught = np.arange(count) < job.teacher_share * count
    for step in range(STEPS):
        if step == STEPS // 3:
            watched = random.permutation(count)[:FOUND_PER_JOB]
            found = games.states[watched]
        ram, memory = console.read(), games.memory.copy()
        features = game.features(player.inputs, games.earlier, ram)
        chances, values, games.memory[:] = _assess(player, features, memory)
        choices = choose(chances, np.full(count, player.temperature), random.random(count, np.float32))
        if teacher:
            seen = game.features(teacher.inputs, games.earlier, ram)
            chances, _, games.teacher_memory[:] = _assess(teacher, seen, games.teacher_memory)
            choices = np.where(taught, choose(chances, np.ones(count), random.random(count, np.float32)), choices)
        buttons = stick(player.buttons(choices, ram), games.held, random.random((count, DECISION_FRAMES)) < sticky)
        console.step(on_first_pad(buttons))

        after, cells = console.read(), cells_of(game, ram)
        alive, dying, won = ~game.dying(ram), game.dying(after), game.progress(after) >= 1
        over = won | ~game.started(after) | console.jammed() | (game.stage(after) != game.stage(ram))
        steps.append((features, memory, chances, choices, game.reward(ram, after), dying | over, alive, values))
        np.add.at(entries, cells[(games.age == 0) | (cells > furthest) & (step > 0)], 1)
        np.add.at(failures, cells[dying & alive], 1)
        furthest = np.where(games.age == 0, cells, np.maximum(furthest, cells))
        clears += int(won.sum())
        games.earlier[:], games.held[:], games.age = ram, buttons[:, -1], games.age + 1
        restart(over | dying & alive & (random.random(count) > PLAY_ON_AFTER_DEATH))

    features, memory, chances, choices, rewards, ended, alive, values = map(np.stack, zip(*steps, strict=True))
    last_values = _assess(player, game.features(player.inputs, games.earlier, console.read()), games.memory)[1]
    np.add.at(failures, cells[(rewards.sum(axis=0) < 0) & ~ended.any(axis=0)], STALL_FAILURE)
    safe = ~ended[STEPS // 3 : STEPS // 3 + SAFE_FRAMES // DECISION_FRAMES, watched].any(axis=0)
    found = found[safe & game.in_play(found["ram"])]
    values = np.concatenate([values, last_values[None]])
    return Rollout(features, memory, chances, choices, rewards, ended, alive, values, games, found, entries, failures, clears)


def _assess(policy: LearnedPolicy, features: Floats, memory: Floats) -> tuple[Floats, Floats, Floats]:
    if isinstance(policy.model, Network):
        with fast_arithmetic(policy.model.scales.device):
            return policy.model.assess(features, memory)
    chances, memory = policy.model.probabilities(features, memory)
    return chances, np.zeros(len(features), np.float32), memory
