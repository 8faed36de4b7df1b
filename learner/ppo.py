"""Proximal policy optimisation (Schulman et al. 2017), with generalised advantage estimation."""

import os
from dataclasses import replace

import numpy as np

from padmimic.interfaces import Floats
from padmimic.learner.network import VALUE_SCALE, fast_arithmetic, training_device
from padmimic.learner.policy import LearnedPolicy
from padmimic.learner.rollouts import Rollout
from padmimic.learner.workers import Collector

import torch  # isort: skip  (network.py prepares for this import)

def _e(k, d): return float(os.environ.get(k, d))
DISCOUNT = _e("GAMMA", 0.995)
TRACE_DECAY = _e("LAM", 0.92)
CLIP = 0.2
EPOCHS = int(_e("EPOCHS", 2))
MINIBATCH = int(_e("MB", 1024))
VALUE_WEIGHT = _e("VW", 4.0)
LARGEST_GRADIENT = 1.0
# From the start of practice to its end.
LEARNING_RATES = (_e("LR", 6e-4), 2e-5)
ENTROPY_BONUSES = (_e("ENT", 0.012), 0.002)
VALUE_WARM_UP = 4  # rounds in which a clone learns what states are worth while its choices are held still


class Ppo:
    def __init__(self, policy: LearnedPolicy, warm_up: bool) -> None:
        self._policy, self._device = policy, training_device()
        self._network = policy.model.snapshot().to(self._device)
        self._optimiser = torch.optim.Adam(self._network.parameters(), betas=(0.9, 0.99), eps=1e-6, fused=True)
        self._rounds_held = VALUE_WARM_UP * warm_up

    def policy(self) -> LearnedPolicy:
        return replace(self._policy, model=self._network.snapshot(), temperature=1.0)

    def improve(self, collector: Collector, share_done: float) -> None:
        rows = self._rows(collector.collect(self.policy()))
        self._optimiser.param_groups[0]["lr"] = float(np.interp(share_done, (0, 1), LEARNING_RATES))
        bonus = float(np.interp(share_done, (0, 1), ENTROPY_BONUSES))
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(rows[0])).tensor_split(max(1, len(rows[0]) // MINIBATCH)):
                self._optimiser.zero_grad()
                self._loss(bonus, *(column.index_select(0, batch.to(self._device)) for column in rows)).backward()
                torch.nn.utils.clip_grad_norm_(self._network.parameters(), LARGEST_GRADIENT, foreach=True)
                self._optimiser.step()
        self._rounds_held -= 1

    def _rows(self, rollouts: list[Rollout]) -> list[torch.Tensor]:
        parts = []
        for rollout in rollouts:
            advantages = estimate_advantages(rollout)
            columns = (rollout.features, rollout.memory, rollout.chances, rollout.choices, advantages)
            parts.append([column[rollout.alive] for column in (*columns, advantages + rollout.values[:-1])])
        *others, advantages, returns = (np.concatenate(column) for column in zip(*parts, strict=True))
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
        return [torch.from_numpy(column).to(self._device) for column in (*others, advantages, returns)]

    def _loss(self, entropy_bonus: float, *batch: torch.Tensor) -> torch.Tensor:
        features, memory, old_chances, choices, advantages, returns = batch
        with fast_arithmetic(self._device):
            logits, values, _ = self._network(features, memory)
        log_chances = logits.log_softmax(dim=1)
        value_loss = VALUE_WEIGHT * ((values - returns) / VALUE_SCALE).square().mean()
        if self._rounds_held > 0:
            return value_loss - 4 * (old_chances * log_chances).sum(dim=1).mean()
        chosen = choices[:, None]
        ratio = (log_chances.gather(1, chosen).exp() / old_chances.gather(1, chosen))[:, 0]
        gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
        entropy = -(log_chances.exp() * log_chances).sum(dim=1).mean()
        return value_loss - gain - entropy_bonus * entropy


def estimate_advantages(rollout: Rollout) -> Floats:
    carried = DISCOUNT * (~rollout.ended).astype(np.float32)
    advantages = rollout.rewards + carried * rollout.values[1:] - rollout.values[:-1]
    for step in range(len(advantages) - 2, -1, -1):
        advantages[step] += TRACE_DECAY * carried[step] * advantages[step + 1]
    return advantages
