"""What the commands do, as functions. `padmimic` exports them. Each imports what it needs, to keep start-up short."""

import contextlib
import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from padmimic import settings
from padmimic.errors import PadmimicError
from padmimic.games import identify
from padmimic.games.rom import BUILT_IN, Rom, load_rom
from padmimic.interfaces import Emulator, Game, Policy
from padmimic.learner.baselines import BASELINES
from padmimic.learner.catalog import choose_policy, new_policy_path
from padmimic.learner.evaluation import Evaluation, Progress, evaluate_on, unseen
from padmimic.learner.policy import LearnedPolicy
from padmimic.learner.policy_file import KINDS, save_policy
from padmimic.learner.runs import Rules, on_first_pad, replay

if TYPE_CHECKING:
    from padmimic.datasets.store import Recording
    from padmimic.learner.examples import Examples
    from padmimic.learner.practice import Practised

log = logging.getLogger(__name__)
Paths = str | Path | Sequence[str | Path]
PolicyLike = Policy | str | Path

RUNS = {"builtin": 100, "fceux": 10}
RUNS_AFTER_TRAINING = 64
RUNS_OF_A_BASELINE = 24


@dataclass(frozen=True)
class Trained:
    policy: LearnedPolicy
    path: Path
    recordings: list[Path]
    frames: dict[str, int]  # used, and left out for each reason
    rom: Rom | None
    played: dict[str, Evaluation]  # by the policy and the baselines, if the ROM is known


def open_game(game: str | Path, profile: str | None = None) -> tuple[Rom, Game]:
    """The ROM at a path, or a built-in one by name, and its profile."""
    rom = load_rom(game)
    known = identify(rom.md5, profile)
    settings.remember_rom(rom)
    return rom, known


def load_recordings(paths: Paths = ()) -> "list[Recording]":
    """The recordings of one game in these files and folders; by default, in ./recordings."""
    from padmimic.datasets.store import read_recording

    return [read_recording(path) for path in _find_recordings(paths)]


def load_examples(paths: Paths = (), inputs: str = "compact") -> "Examples":
    """Features, labels and weights, as `train` uses them."""
    from padmimic.learner.examples import load_examples

    return load_examples(_find_recordings(paths), inputs)


def train(
    recordings: Paths = (),
    model: str = "tree",
    inputs: str | None = None,
    out: str | Path | None = None,
    *,
    rom: str | Path | None = None,
    seed: int = 0,
    hard_threshold: float = 0.3,
    hard_repeats: int | None = None,
    progress: Progress = unseen,
) -> Trained:
    """Learn to play like the recordings, and save the policy."""
    from padmimic.learner import cloning
    from padmimic.learner.examples import load_examples

    if model not in KINDS:
        raise PadmimicError(f"There is no model {model!r}. Choose one of: {', '.join(KINDS)}.")
    paths = _find_recordings(recordings)
    examples = load_examples(paths, inputs or cloning.DEFAULT_INPUTS[model], progress)
    game = examples.game
    log.info(f"Training on {len(paths)} recording{'s' * (len(paths) != 1)} of {game.name}.")
    path = new_policy_path(_path(out), game, model)
    image = _rom_to_judge_on(rom, game, examples.rom_md5)
    policy = cloning.clone(examples, cloning.Cloning(model, seed, hard_threshold, hard_repeats), image, progress)
    save_policy(policy, path)
    played, rules = {}, cloning.rules_for(examples)
    contestants: dict[str, Policy] = {model: policy, **{name: make() for name, make in BASELINES.items()}}
    for name, contestant in contestants.items() if image else ():
        seeds = np.arange(cloning.runs_for(rules, RUNS_AFTER_TRAINING if name == model else RUNS_OF_A_BASELINE))
        played[name] = evaluate_on(_console(image), game, contestant, rules, seeds, progress)
    return Trained(policy, path, paths, dict(examples.frames), image, played)


def evaluate(
    game: str | Path,
    policy: PolicyLike | None = None,
    *,
    emulator: str = "builtin",
    stage: int | None = None,
    runs: int | None = None,
    lives: int | None = None,
    sticky: float = 0.0,
    loops: int = 1,
    seed: int = 0,
    movies: str | Path | None = None,
    record: str | Path | None = None,
    profile: str | None = None,
    emulator_path: Path | None = None,
    threads: int | None = None,
    progress: Progress = unseen,
) -> Evaluation:
    """Judge a policy by its play, on the seeds from `seed` upward."""
    if emulator not in RUNS:
        raise PadmimicError(f"There is no emulator {emulator!r}. Choose one of: {', '.join(RUNS)}.")
    if movies and (emulator != "fceux" or stage or lives):
        raise PadmimicError(
            "A movie replays only a whole game on FCEUX. Add --emulator fceux, and drop --stage and --lives."
        )
    rom, known = open_game(game, profile)
    player, rules = _policy(policy, known), Rules(stage, lives, sticky, loops)
    rules.stages(known)
    for folder in filter(None, (movies, record)):
        Path(folder).mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        machine: Emulator
        if emulator == "fceux":
            from padmimic.bridge.live import LiveEmulator

            machine = stack.enter_context(LiveEmulator(rom, executable=emulator_path))
        else:
            machine = _console(rom, threads)
        result = evaluate_on(machine, known, player, rules, seed + np.arange(runs or RUNS[emulator]), progress)
        if movies:
            _save_movies(result, rom, known, Path(movies))
        if record:
            _save_recordings(result, machine, rom, known, Path(record), progress)
    return result


def practice(
    game: str | Path,
    policy: LearnedPolicy | str | Path | None = None,
    *,
    teacher: LearnedPolicy | str | Path | None = None,
    stage: int | None = None,
    minutes: float = 10,
    frames: int | None = None,
    out: str | Path | None = None,
    recordings: Paths = (),
    cluster: str | None = None,
    seed: int = 0,
    profile: str | None = None,
    progress: Progress = unseen,
) -> "Practised":
    """Make a policy better on the built-in console, or with no policy make one from nothing."""
    rom, known = open_game(game, profile)
    given, guide = (None if name is None else _learned_policy(name, known) for name in (policy, teacher))
    if guide and (given is None or given.kind not in ("tree", "compact")):
        raise PadmimicError(
            "Only a tree or a compact model learns from a teacher. Give one as --policy, or drop --teacher."
        )
    from padmimic.datasets.store import DEFAULT_DIRECTORY
    from padmimic.learner.practice import Session, practise

    paths = _find_recordings(recordings, known.name) if recordings else []
    if given and not recordings and any(DEFAULT_DIRECTORY.rglob(f"{known.name}-*.h5")):
        paths = _find_recordings((), known.name)
    if paths:
        log.info(f"Also starting from the states in {len(paths)} recording{'s' * (len(paths) != 1)}.")
    session = Session(rom, known, stage, minutes, frames, seed, paths, cluster)
    return practise(session, given, guide, _path(out), progress)


def drive(game: str | Path | None = None, policy: PolicyLike | None = None, **options: Any) -> Any:
    """Let a policy play live in FCEUX. The options are those of the command: frames, headless, port, seed, profile."""
    from padmimic.bridge.drive import drive

    rom = open_game(game, options.get("profile"))[0] if game else None
    return drive(lambda running: _policy(policy, running), rom, **options)


def make_env(
    game: str | Path,
    observation: str = "compact",
    *,
    num_envs: int | None = None,
    stage: int | None = None,
    lives: int | None = None,
    render_mode: str | None = None,
    profile: str | None = None,
) -> Any:
    """A Gymnasium environment; with `num_envs`, a vector environment that runs on all cores."""
    from padmimic.learner.environment import GameEnv, GamesEnv

    games = GamesEnv(*open_game(game, profile), num_envs or 1, observation, Rules(stage, lives), render_mode)
    return games if num_envs else GameEnv(games)


def _rom_to_judge_on(named: str | Path | None, game: Game, rom_md5: str) -> Rom | None:
    if named or game.name in BUILT_IN:
        return open_game(named or game.name, game.name)[0]
    rom = settings.known_rom(rom_md5)
    try:
        return rom if rom and _console(rom) else None
    except PadmimicError:  # the built-in console lacks its mapper, which is no reason not to train
        return None


def _console(rom: Any, threads: int | None = None) -> Emulator:
    from padmimic.console.console import Console

    return Console(rom, threads)


def _path(path: str | Path | None) -> Path | None:
    return None if path is None else Path(path)


def _find_recordings(paths: Paths, game: str | None = None) -> list[Path]:
    from padmimic.datasets.store import find_recordings

    return find_recordings([Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)], game)


def _policy(policy: PolicyLike | None, game: Game) -> Policy:
    if isinstance(policy, LearnedPolicy) and policy.game.name != game.name:
        raise PadmimicError(f"That policy plays {policy.game.name}, not {game.name}. Choose one for {game.name}.")
    if policy is not None and not isinstance(policy, str | Path):
        return policy
    chosen, sentence = choose_policy(policy, game)
    log.info(sentence)
    return chosen


def _learned_policy(policy: PolicyLike, game: Game) -> LearnedPolicy:
    if not isinstance(chosen := _policy(policy, game), LearnedPolicy):
        raise PadmimicError(f"{policy} has nothing that can learn or teach. Give a policy file, or `shipped`.")
    return chosen


def _save_movies(result: Evaluation, rom: Rom, game: Game, folder: Path) -> None:
    from padmimic.datasets.fm2 import write_fm2

    batch = secrets.token_hex(3)  # so that no earlier movie is overwritten
    for run in result.runs:
        buttons = on_first_pad(np.pad(run.buttons, (run.wait, 0)))
        write_fm2(folder / f"{game.name}-{batch}-seed-{run.seed}.fm2", rom.md5, buttons, "policy-generated")


def _save_recordings(
    result: Evaluation, machine: Emulator, rom: Rom, game: Game, folder: Path, progress: Progress
) -> None:
    from padmimic.datasets.store import RecordingWriter

    for number, run in enumerate(result.runs):
        progress(number / len(result.runs), f"Recording {len(result.runs)} runs")
        ram = np.stack(list(replay(machine, game, run, result.rules)))
        with RecordingWriter(folder, game, rom.md5, machine.name, "policy") as writer:
            writer.append(ram, on_first_pad(run.buttons), run.wait + np.arange(len(ram)))
