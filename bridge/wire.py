"""The messages between padmimic and its Lua script. docs/wire-protocol.md describes them."""

import json
import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from padmimic.interfaces import BUTTON_NAMES, RAM_SIZE, Buttons, Ram

PROTOCOL = 1
PADS = 2
MAX_MESSAGE_BYTES = 1 << 20
MAX_PLAN_FRAMES = (MAX_MESSAGE_BYTES - 1) // (2 * PADS)
POWER_ON, KEEP_ALIVE, QUIT = b"o", b"k", b"q"

_FRAME_HEADER = struct.Struct(f">c?I{PADS}H")
_ALL_RAM = struct.pack(">II", 0, RAM_SIZE)


class JunkError(ValueError):
    """A message that no padmimic script sends."""


class VersionError(JunkError):
    """A greeting from another release's script."""


@dataclass(frozen=True)
class Hello:
    emulator: str
    rom_md5: str
    movie: bool  # one is playing
    token: str  # what padmimic gave the emulator, if it started it


@dataclass(frozen=True, eq=False)
class Frame:
    """The console just before a frame."""

    awaits_plan: bool  # else it is a row to record
    fresh: bool  # it does not follow from the one before
    counter: int
    buttons: tuple[int, ...]  # for each pad, if it is a row
    ram: Ram  # (1, RAM_SIZE), read-only


def decode(message: bytes) -> Hello | Frame:
    if message.startswith(b"H"):
        return _decode_hello(message[1:])
    if not message.startswith((b"R", b"S")) or len(message) != _FRAME_HEADER.size + RAM_SIZE:
        raise JunkError("a message that is not padmimic's")
    kind, fresh, counter, *buttons = _FRAME_HEADER.unpack_from(message)
    ram = np.frombuffer(message, np.uint8, offset=_FRAME_HEADER.size)[None]
    return Frame(kind == b"S", fresh, counter, tuple(buttons), ram)


def _decode_hello(text: bytes) -> Hello:
    try:
        fields = json.loads(text)
        version = int(fields["protocol"])
        if version == PROTOCOL:
            if tuple(fields["buttons"]) != BUTTON_NAMES or fields["pads"] != PADS:
                raise ValueError("not an NES")
            if not re.fullmatch("[0-9a-f]{32}", fields["rom_md5"]) or not re.fullmatch(
                "[a-z]{1,20}", fields["emulator"]
            ):
                raise ValueError("no names")
            return Hello(fields["emulator"], fields["rom_md5"], bool(fields["movie"]), str(fields["token"]))
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise JunkError("a greeting that is not from padmimic's script on an NES") from error
    raise VersionError(f"a script of protocol {version}, where this padmimic speaks protocol {PROTOCOL}")


def record(patient: bool) -> bytes:
    """Ask for a row before each frame. A patient script holds the game back while padmimic is behind."""
    return b"r" + bytes((patient, 0)) + _ALL_RAM


def drive(patient: bool, pads: int) -> bytes:
    """Take the pads whose bits are set. A patient script waits for each plan for as long as the link stands."""
    return b"d" + bytes((patient, pads)) + _ALL_RAM


def plan(buttons: Buttons) -> bytes:
    """The buttons for the next frames, shape (frames, PADS)."""
    return b"p" + buttons.astype(">u2").tobytes()


def write(values: Mapping[int, int]) -> bytes:
    return b"w" + b"".join(struct.pack(">IB", address, value) for address, value in values.items())


def refuse(reason: str) -> bytes:
    """Turn a script away, with a few words for its screen."""
    return b"x" + reason.encode()
