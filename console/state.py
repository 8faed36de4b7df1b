"""One console's whole state, as a flat record: saving, cloning and restoring are copies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from padmimic.errors import PadmimicError
from padmimic.games.rom import Rom
from padmimic.interfaces import RAM_SIZE

Nes = Any  # one STATE record, inside compiled code
States = NDArray[np.void]
Bytes = NDArray[np.uint8]

NROM, MMC1, UXROM, CNROM = range(4)
PROGRAM_BANK = 0x4000
TILE_BANK = 0x1000
# Which kilobyte of video memory each of the four nametables shows, two bits each, in the order of MMC1's modes.
MIRRORINGS = (0b00000000, 0b01010101, 0b01000100, 0b01010000)
VERTICAL, HORIZONTAL = MIRRORINGS[2:]
FOUR_SCREENS = 0b11100100

_REGISTERS = """
    a x y sp pc flags clock until loop nmi_pending jammed frame
    mapper program_size tiles_size mirroring serial serial_bits mapper_control mapper_program strobe
    control mask status sprite_address video_address scroll fine_x second_write read_buffer
""".split()  # noqa: SIM905
# How the picture was set up from one scanline down.
VIEW = np.dtype([(name, np.int64) for name in ("line", "scroll", "fine_x", "control")])
STATE = np.dtype(
    [
        ("ram", np.uint8, RAM_SIZE),
        *((name, np.int64) for name in _REGISTERS),
        *((name, np.int64, 2) for name in ("program_banks", "tile_banks", "mapper_tiles", "pads", "pad_shifters")),
        ("top", VIEW),
        ("split", VIEW),
        ("sprites", np.uint8, 256),
        ("palette", np.uint8, 32),
        ("nametables", np.uint8, 0x1000),
        ("tile_ram", np.uint8, 0x2000),
        ("cartridge_ram", np.uint8, 0x2000),
    ],
    align=True,
)

_OTHER_MAPPERS = {4: "MMC3", 5: "MMC5", 7: "AxROM", 9: "MMC2", 10: "MMC4", 11: "Color Dreams", 19: "Namco 163"}
_OTHER_MAPPERS |= {21: "VRC4", 22: "VRC2", 23: "VRC2", 24: "VRC6", 25: "VRC4", 66: "GxROM", 69: "FME-7"}


def power_on_state(rom: Rom) -> States:
    """A console, shape (1,), that is about to run its first instruction."""
    _check_mapper(rom)
    state = np.zeros(1, STATE)
    state["ram"] = np.where(np.arange(RAM_SIZE) & 4, 0xFF, 0)  # as in FCEUX
    state["mapper"], state["mapper_control"] = rom.mapper, 0x0C
    state["program_size"], state["tiles_size"] = len(rom.program), len(rom.tiles)
    state["program_banks"] = 0, len(rom.program) - PROGRAM_BANK
    state["tile_banks"] = 0, TILE_BANK
    state["mirroring"] = FOUR_SCREENS if rom.header[6] & 8 else VERTICAL if rom.header[6] & 1 else HORIZONTAL
    state["pc"], state["sp"], state["flags"] = int.from_bytes(rom.program[-4:-2], "little"), 0xFD, 0x24
    return state


def _check_mapper(rom: Rom) -> None:
    if rom.mapper == MMC1 and len(rom.program) > 16 * PROGRAM_BANK:
        name = "SUROM"
    elif rom.mapper > CNROM:
        name = _OTHER_MAPPERS.get(rom.mapper, "a rare board")
    else:
        return
    raise PadmimicError(
        f"{rom.path.name} uses mapper {rom.mapper} ({name}), and the built-in console has only NROM, MMC1, UxROM and "
        "CNROM. Use a live emulator: --emulator fceux."
    )
