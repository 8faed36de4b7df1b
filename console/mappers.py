"""Bank switching for mappers 0 to 3."""

from padmimic.compiling import routine
from padmimic.console.state import CNROM, MIRRORINGS, MMC1, PROGRAM_BANK, TILE_BANK, UXROM, Nes


@routine
def write_mapper(nes: Nes, address: int, value: int) -> None:
    if nes.mapper == UXROM:
        nes.program_banks[0] = value * PROGRAM_BANK % nes.program_size
    elif nes.mapper == CNROM:
        _select_tiles(nes, 2 * value, 2 * value + 1)
    elif nes.mapper == MMC1:
        _write_mmc1(nes, address, value)


@routine
def _select_tiles(nes: Nes, low: int, high: int) -> None:
    size = max(nes.tiles_size, 2 * TILE_BANK)
    nes.tile_banks[0] = low * TILE_BANK % size
    nes.tile_banks[1] = high * TILE_BANK % size


@routine
def _write_mmc1(nes: Nes, address: int, value: int) -> None:
    if value & 0x80:
        nes.mapper_control |= 0x0C
    else:
        nes.serial |= (value & 1) << nes.serial_bits
        nes.serial_bits += 1
        if nes.serial_bits < 5:
            return
        register = address >> 13 & 3
        if register == 0:
            nes.mapper_control = nes.serial
            nes.mirroring = MIRRORINGS[nes.serial & 3]
        elif register == 3:
            nes.mapper_program = nes.serial & 15
        else:
            nes.mapper_tiles[register - 1] = nes.serial
    nes.serial = nes.serial_bits = 0

    bank, layout = nes.mapper_program, nes.mapper_control >> 2 & 3
    low, high = (bank, 15) if layout == 3 else (0, bank) if layout == 2 else (bank & ~1, bank | 1)
    nes.program_banks[0] = low * PROGRAM_BANK % nes.program_size
    nes.program_banks[1] = high * PROGRAM_BANK % nes.program_size
    first = nes.mapper_tiles[0]
    if nes.mapper_control & 0x10:
        _select_tiles(nes, first, nes.mapper_tiles[1])
    else:
        _select_tiles(nes, first & ~1, first | 1)
