"""Fitting a network to labelled rows, with hard-case replay."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from padmimic.interfaces import Floats, Ints
from padmimic.learner.network import RUN_UP, Network, fast_arithmetic, training_device

import torch  # isort: skip  (network.py prepares for this import)

BATCH = 256
KEPT_CASES = 8192
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1


@dataclass(frozen=True)
class Lesson:
    features: Floats
    chances: Floats  # (rows, actions) what to predict
    weights: Floats
    thread_starts: Ints  # for each row, the first of the rows that lead up to it


class HardCases:
    """Rows whose loss passed the threshold. Each new one earns `repeats` more lessons from all that are kept.

    The store is a ring, so replay costs at most `repeats` times the plain pass, however long the play.
    """

    def __init__(self, threshold: float, repeats: int) -> None:
        self._threshold, self._repeats = threshold, repeats
        self._rows = np.zeros(KEPT_CASES, np.int64)
        self._seen = self._owed = 0

    def keep(self, rows: Ints, losses: Floats) -> None:
        hard = rows[losses > self._threshold]
        self._rows[(self._seen + np.arange(len(hard))) % KEPT_CASES] = hard
        self._seen += len(hard)
        self._owed += len(hard) * self._repeats

    def batches_due(self, random: np.random.Generator) -> Iterator[Ints]:
        while self._owed >= BATCH:
            self._owed -= BATCH
            yield random.choice(self._rows[: self._seen], BATCH)


def predict(network: Network, lesson: Lesson, rows: Ints) -> torch.Tensor:
    """The logits for these rows."""
    device = network.scales.device
    memory = torch.zeros(len(rows), network.memory_size, device=device)
    for back in range(RUN_UP[network.shape.memory], -1, -1):
        features = lesson.features[np.maximum(rows - back, lesson.thread_starts[rows])]
        logits, _, memory = network(torch.from_numpy(features).to(device), memory)
    return logits


def fit_network(
    network: Network, lesson: Lesson, steps: int, dropout: float, hard_cases: HardCases, random: np.random.Generator
) -> Network:
    """Take `steps` batches, drawn by weight, and the replays that they earn. Returns a copy to play with."""
    device = training_device()
    network.to(device).dropout = dropout
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)

    def learn(rows: Ints) -> Floats:
        with fast_arithmetic(device):
            logits = predict(network, lesson, rows)
        wanted = torch.from_numpy(lesson.chances[rows]).to(device)
        losses = torch.nn.functional.cross_entropy(logits, wanted, reduction="none")
        optimiser.zero_grad()
        losses.mean().backward()
        optimiser.step()
        return losses.detach().cpu().numpy()

    share = lesson.weights / lesson.weights.sum(dtype=np.float64)
    for rows in random.choice(len(share), (steps, BATCH), p=share):
        hard_cases.keep(rows, learn(rows))
        for again in hard_cases.batches_due(random):
            learn(again)
        schedule.step()
    return network.snapshot()
