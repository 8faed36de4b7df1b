"""From a person's buttons to intents, and back.

An intent is what to do for the next few frames: a direction, whether to jump, and whether to fire. It is written as
buttons, where A means "jump now" however long a person would hold it, and B "keep firing" however they would tap it.
"""

import numpy as np

from padmimic.interfaces import DOWN, LEFT, RIGHT, UP, A, B, Buttons, Flags, Ints

DECISION_FRAMES = 4
FIRE_GAP = 20  # frames either side of a press of B that still count as firing
DIRECTIONS = tuple(across | upright for across in (0, RIGHT, LEFT) for upright in (0, UP, DOWN))
INTENTS = tuple(direction | jump | fire for fire in (B, 0) for jump in (0, A) for direction in DIRECTIONS)
FIRING_INTENTS = INTENTS[: len(INTENTS) // 2]
PAD = UP | DOWN | LEFT | RIGHT

# What is let go in each frame of a decision, so that the next jump and each shot get a fresh press.
_LET_GO_TAPPING = np.array([0, B, A, A | B], np.uint16)
_LET_GO_HOLDING = _LET_GO_TAPPING & A
_INDEX = np.zeros(256, np.int64)
_INDEX[list(INTENTS)] = range(len(INTENTS))


def press(intents: Buttons, holds_fire: Flags) -> Buttons:
    """(games, DECISION_FRAMES) buttons that carry out each intent."""
    return intents[:, None] & ~np.where(holds_fire[:, None], _LET_GO_HOLDING, _LET_GO_TAPPING)


def read_intents(buttons: Buttons) -> Ints:
    """For each frame of one pad's play, the index in INTENTS of what was meant from that frame on."""
    frames = np.arange(len(buttons))
    held = buttons & A != 0
    presses = np.append(np.flatnonzero(held & ~np.append(held[0], held[:-1])), len(buttons) + DECISION_FRAMES)
    next_press = presses[np.searchsorted(presses, frames)]
    jumps = next_press < frames + DECISION_FRAMES
    # Down with A drops through a ledge, so a jump takes the direction of its own frame.
    direction = buttons[np.where(jumps, next_press, np.minimum(frames + 1, len(buttons) - 1))] & PAD
    for opposites in (LEFT | RIGHT, UP | DOWN):
        direction[direction & opposites == opposites] &= PAD ^ opposites
    return _INDEX[direction | jumps * A | near(buttons & B != 0, FIRE_GAP, FIRE_GAP) * B]


def near(events: Flags, before: int, after: int) -> Flags:
    """The frames from `before` frames before an event to `after` frames after it."""
    so_far, frames = np.append(0, np.cumsum(events)), np.arange(len(events))
    return so_far[np.minimum(frames + before + 1, len(events))] > so_far[np.maximum(frames - after, 0)]
