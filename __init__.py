"""Learns to play NES games from recorded play. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from padmimic.api import drive, evaluate, load_examples, load_recordings, make_env, open_game, practice, train
    from padmimic.errors import PadmimicError
    from padmimic.learner.intents import INTENTS, press
    from padmimic.learner.policy_file import load_policy

__all__ = [
    "INTENTS",
    "PadmimicError",
    "drive",
    "evaluate",
    "load_examples",
    "load_policy",
    "load_recordings",
    "make_env",
    "open_game",
    "practice",
    "press",
    "train",
]
_HOMES = {
    "PadmimicError": "errors",
    "INTENTS": "learner.intents",
    "press": "learner.intents",
    "load_policy": "learner.policy_file",
}


def __getattr__(name: str) -> Any:
    """Names are imported on first use, so that `padmimic --help` is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'padmimic' has no attribute {name!r}")
    return getattr(import_module(f"padmimic.{_HOMES.get(name, 'api')}"), name)
