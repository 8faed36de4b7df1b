"""What the processor finds at each address.

`rom` is the program, then a mark for each of its bytes (see idle.py), then the tiles.
"""

from padmimic.compiling import inlined, routine, whole
from padmimic.console.hints import likely, never_inline
from padmimic.console.mappers import write_mapper
from padmimic.console.state import Bytes, Nes
from padmimic.console.video import read_register, write_register

SPRITE_COPY_CYCLES = 513


@inlined
def program_offset(nes: Nes, address: int) -> int:
    # The mask spares every access Numba's check for a negative index.
    return nes.program_banks[address >> 14 & 1] + (address & 0x3FFF) & 0xFFFFFF


@inlined
def read(nes: Nes, rom: Bytes, address: int) -> int:
    if address < 0x2000:
        return whole(nes.ram[address & 0x7FF])
    if likely(address >= 0x8000):
        return whole(rom[program_offset(nes, address)])
    return _read_device(nes, rom, address) & 0xFF


@inlined
def write(nes: Nes, rom: Bytes, address: int, value: int, clock: int) -> int:
    """Returns the clock, which a sprite copy moves on."""
    if likely(address < 0x2000):
        nes.ram[address & 0x7FF] = value
        return clock
    return _write_device(nes, rom, address, value, clock)


@routine
def read_word(nes: Nes, rom: Bytes, low: int, high: int) -> int:
    never_inline()
    return read(nes, rom, low) | read(nes, rom, high) << 8


@routine
def _read_device(nes: Nes, rom: Bytes, address: int) -> int:
    never_inline()
    if address < 0x4000:
        return read_register(nes, rom, address & 7)
    if address >= 0x6000:
        return nes.cartridge_ram[address & 0x1FFF]
    if address & ~1 == 0x4016:
        pad = address & 1
        bits = nes.pads[pad] if nes.strobe else nes.pad_shifters[pad]
        nes.pad_shifters[pad] = bits >> 1 | 0x80
        return 0x40 | bits & 1
    return 0


@routine
def _write_device(nes: Nes, rom: Bytes, address: int, value: int, clock: int) -> int:
    never_inline()
    if address < 0x4000:
        write_register(nes, address & 7, value, clock)
    elif address >= 0x8000:
        write_mapper(nes, address, value)
    elif address >= 0x6000:
        nes.cartridge_ram[address & 0x1FFF] = value
    elif address == 0x4016:
        if nes.strobe or value & 1:
            nes.pad_shifters[0], nes.pad_shifters[1] = nes.pads[0], nes.pads[1]
        nes.strobe = value & 1
    elif address == 0x4014:
        if value < 8 and nes.sprite_address == 0:  # the usual case, which compiles to a block copy
            for index in range(256):
                nes.sprites[index] = nes.ram[((value & 7) << 8) + index]
        else:
            for index in range(256):
                nes.sprites[nes.sprite_address + index & 0xFF] = read(nes, rom, value << 8 | index)
        return clock + SPRITE_COPY_CYCLES
    return clock
