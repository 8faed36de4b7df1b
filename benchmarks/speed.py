"""Our frames a second beside the peers', from one run: python benchmarks/speed.py ROM [--tree POLICY]

The peers are stable-retro, and Stable-Baselines3 on top of it: pip install ".[benchmarks]"
"""

import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click
import gymnasium
import numpy as np

from padmimic import INTENTS, open_game, press
from padmimic.console.console import core_count
from padmimic.interfaces import BUTTON_NAMES, RAM_SIZE, RIGHT, B, Ram
from padmimic.learner.intents import DECISION_FRAMES, FIRING_INTENTS

RETRO_BUTTONS = ("B", None, "select", "start", "up", "down", "left", "right", "A")
RETRO_MASKS = np.array(
    [[n is not None and held >> BUTTON_NAMES.index(n) & 1 for n in RETRO_BUTTONS] for held in range(256)], np.uint8
)
PEER_FRAMES = 6000
PEER_DECISIONS = 16384


class Retro(gymnasium.Env):
    """stable-retro's bare core, with none of its wrappers. The observation is the profile's bytes, at no cost."""

    def __init__(self, name: str, stage: int) -> None:
        import stable_retro

        rom, self.game = open_game(name)
        self.core, self.data = stable_retro.RetroEmulator(str(rom.path)), stable_retro.data.GameData()
        self.core.configure_data(self.data)
        self.columns = list(self.game.inputs("ram").addresses)
        self.observation_space = gymnasium.spaces.Box(0, 1, (len(self.columns),))
        self.action_space = gymnasium.spaces.Discrete(len(FIRING_INTENTS))
        self.run([0] * 30)
        while not self.game.started(self.ram())[0]:
            self.run(self.game.menu_buttons(self.ram()))
        for address, value in self.game.start_writes(stage - 1, None).items():
            self.data.memory.assign(address, "|u1", value)
        while not self.game.in_play(self.ram())[0]:
            self.run([0])
        self.opening = self.core.get_state()

    def run(self, frames: Any) -> None:
        for held in frames:
            self.core.set_button_mask(RETRO_MASKS[held], 0)
            self.core.step()

    def ram(self) -> Ram:
        return np.frombuffer(self.data.memory.blocks[0], np.uint8)[None, :RAM_SIZE]

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        self.core.set_state(self.opening)
        return self.ram()[0, self.columns] / np.float32(255), {}

    def step(self, action: int) -> Any:
        before = self.ram()
        self.run(press(np.array([INTENTS[action]], np.uint16), np.zeros(1, bool))[0])
        ram = self.ram()
        gain = float(self.game.progress(ram)[0] - self.game.progress(before)[0])
        return ram[0, self.columns] / np.float32(255), gain, bool(self.game.dying(ram)[0]), False, {}


def retro_rate(name: str, stage: int) -> float:
    peer, began = Retro(name, stage), time.perf_counter()
    for _ in range(PEER_FRAMES // 1000):
        peer.reset()
        peer.run([RIGHT | B, RIGHT] * 500)
    return PEER_FRAMES / (time.perf_counter() - began)


def retro_ppo_rate(name: str) -> float:
    """With our network's layers, batch size and epochs, and an emulator process for each core or two."""
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import SubprocVecEnv

    games = SubprocVecEnv([partial(Retro, name, 1)] * (2 * core_count()))
    rate = baselines3_rate(PPO, games, PEER_DECISIONS)
    games.close()
    return rate


def builtin_ppo_rate(name: str) -> float:
    """Stable-Baselines3 on our own console and features: what our loop is measured against."""
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecEnv

    from padmimic import make_env

    games = make_env(name, "full", num_envs=512, stage=1)

    class Adapter(VecEnv):
        def reset(self) -> Any:
            return games.reset(seed=0)[0] / 128

        def step_async(self, actions: np.ndarray) -> None:
            self.actions = actions

        def step_wait(self) -> Any:
            observations, rewards, terminated, truncated, _ = games.step(self.actions)
            return observations / 128, rewards, terminated | truncated, [{} for _ in rewards]

        def get_attr(self, *_: Any) -> list[None]:  # type: ignore[override]
            return [None] * games.num_envs

        close = set_attr = env_method = env_is_wrapped = get_attr  # type: ignore[assignment]

    return baselines3_rate(
        PPO, Adapter(games.num_envs, games.single_observation_space, games.single_action_space), 8 * 32768
    )


def baselines3_rate(algorithm: Any, games: Any, decisions: int) -> float:
    import torch
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

    from padmimic.learner.network import FFNN_LAYERS
    from padmimic.learner.ppo import EPOCHS, MINIBATCH

    class Trunk(BaseFeaturesExtractor):  # shared by the policy and the value, as ours is
        def __init__(self, space: Any) -> None:
            super().__init__(space, FFNN_LAYERS[-1])
            sizes = (space.shape[0], *FFNN_LAYERS)
            pairs = [(torch.nn.Linear(sizes[at], sizes[at + 1]), torch.nn.ReLU()) for at in range(len(FFNN_LAYERS))]
            self.layers = torch.nn.Sequential(*(layer for pair in pairs for layer in pair))

        def forward(self, observations: torch.Tensor) -> torch.Tensor:
            return self.layers(observations)

    shape = {"net_arch": [], "features_extractor_class": Trunk}
    steps = max(64, 4096 // games.num_envs)
    model = algorithm("MlpPolicy", games, n_steps=steps, batch_size=MINIBATCH, n_epochs=EPOCHS, policy_kwargs=shape)
    began = time.perf_counter()
    model.learn(decisions)
    return model.num_timesteps * DECISION_FRAMES / (time.perf_counter() - began)


def apart(function: Any, *arguments: Any) -> float:
    """stable-retro allows one emulator to a process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def our_rate(*arguments: Any) -> float:
    command = [sys.executable, "-m", "padmimic", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["frames_per_second"]


@click.command()
@click.argument("rom")
@click.option("--tree", help="A tree policy for ROM, to time with its features in the loop.")
@click.option("--runs", default=128, show_default=True)
@click.option("--practice/--no-practice", default=True, help="Also time practice.")
def main(rom: str, tree: str | None, runs: int, practice: bool) -> None:
    cores = core_count()
    print(f"| Game, stage | stable-retro | 1 core | ratio | {cores} cores | scaling | tree, 1 core | ratio |")
    print("|---" * 8 + "|")
    known = open_game(rom)[1]
    places = [(rom, stage + 1) for stage in range(known.stage_count)] + [("outpost", 1)] * (rom != "outpost")
    for name, stage in places:
        peer, common = apart(retro_rate, name, stage), ("evaluate", name, "--stage", stage, "--runs", runs)
        one, many = (our_rate(*common, "--policy", "right-and-shoot", "--threads", count) for count in (1, cores))
        cells = [f"{peer:,.0f}", f"{one:,.0f}", f"{one / peer:.1f}x", f"{many:,.0f}", f"{many / one:.2f}x", "", ""]
        if tree and name == rom:
            walked = our_rate(*common, "--policy", tree, "--threads", 1)
            cells[-2:] = f"{walked:,.0f}", f"{walked / peer:.1f}x"
        print(f"| {open_game(name)[1].name} {stage} | " + " | ".join(cells) + " |", flush=True)
    if practice:
        with tempfile.TemporaryDirectory() as folder:
            ours = our_rate("practice", rom, "--stage", 1, "--minutes", 0.5, "--out", Path(folder, "policy"))
        print(f"\n| Practice on {cores} cores | frames/s | ours is |\n|---|---|---|\n| padmimic | {ours:,.0f} | |")
        for label, peer_rate in (("stable-retro", retro_ppo_rate), ("padmimic's environment", builtin_ppo_rate)):
            peer = apart(peer_rate, rom)
            print(f"| Stable-Baselines3 on {label} | {peer:,.0f} | {ours / peer:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
