"""Finding the loops in which a program only waits, and skipping their passes with the same result.

Two kinds are known by what they do. A polling loop only reads, so once a pass leaves the registers as it found them,
all passes do until the next event. A stirring loop adds one byte to another for ever, to make random numbers.
"""

import re

import numpy as np

from padmimic.compiling import inlined, whole
from padmimic.console.bus import read_word
from padmimic.console.opcodes import OPCODES, Mode, Op
from padmimic.console.state import PROGRAM_BANK, Bytes, Nes

STIRRING = 0x80  # in a mark, beside the cycles of one pass
STIRRING_CYCLES = 12
LONGEST_LOOP = 16
SETTLING_PASSES = 3  # run for real after a skip, which puts the flags right
_JUMP = 0x4C
_BRANCHES = [number for number, opcode in OPCODES.items() if opcode.mode == Mode["REL"]]
_LOAD_ADD_STORE = re.compile(rb"\xA5(.)\x65(?!\1)(.)\x85(?:\1|\2)", re.DOTALL)


def mark_idle_loops(program: bytes) -> Bytes:
    """For each byte that is the closing jump of such a loop, its mark; 0 elsewhere."""
    code = np.frombuffer(program, np.uint8).astype(np.int64)
    opcode, low, high, here = code[:-2], code[1:-1], code[2:], np.arange(len(code) - 2)
    jumps_back = np.where(
        (opcode == _JUMP) & (high >= 0x80), here % PROGRAM_BANK - (high << 8 | low) % PROGRAM_BANK, -1
    )
    back = np.where(np.isin(opcode, _BRANCHES), 254 - low, jumps_back)
    marks = np.zeros(len(program), np.uint8)
    for end in np.flatnonzero((back >= 0) & (back <= np.minimum(here, LONGEST_LOOP))):
        start = end - back[end]
        body = program[start:end]
        if program[end] == _JUMP and _LOAD_ADD_STORE.fullmatch(body):
            marks[end] = STIRRING | STIRRING_CYCLES
        elif (cycles := _polling_cycles(body)) is not None:
            marks[end] = cycles + 3 + (program[end] != _JUMP and start >> 8 != end + 2 >> 8)
    return marks


def _polling_cycles(body: bytes) -> int | None:
    """The cycles that this code takes, if it changes nothing but registers."""
    cycles = position = 0
    while position < len(body):
        opcode = OPCODES.get(body[position])
        if opcode is None:
            return None
        address = int.from_bytes(body[position + 1 : position + opcode.size], "little")
        reads_quietly = opcode.mode in (Mode["IMM"], Mode["ZP"], Mode["ABS"]) and (
            address < 0x2000 or address == 0x2002
        )
        is_load = opcode.operation <= Op["LDY"] and reads_quietly
        if not (is_load or opcode.mode == Mode["REL"] or opcode.operation == Op["NOP"]):
            return None
        cycles, position = cycles + opcode.cycles, position + opcode.size
    return cycles if position == len(body) else None


@inlined
def loop_signature(nes: Nes) -> int:
    """Equal after two passes in a row only if the passes to come can be skipped."""
    if nes.loop & STIRRING:
        return nes.pc
    return nes.pc | nes.a << 16 | nes.x << 24 | nes.y << 32 | nes.flags << 40


@inlined
def skip_passes(nes: Nes, rom: Bytes, deadline: int) -> None:
    period = nes.loop & ~STIRRING
    passes = (deadline - nes.clock) // period - SETTLING_PASSES
    if passes <= 0:
        return
    if nes.loop & STIRRING:
        operands = read_word(nes, rom, nes.pc + 1, nes.pc + 3)
        target = read_word(nes, rom, nes.pc + 5, nes.pc + 5) & 0xFF
        step = whole(nes.ram[(operands ^ operands >> 8 ^ target) & 0xFF])
        # Each carry is added back on the next pass, which makes this addition modulo 255.
        total = nes.ram[target] + (nes.flags & 1)
        if total != (256 if step == 255 else 0 if step == 0 else -1):
            nes.ram[target] = (total - 1 + passes * step) % 255 + 1
            nes.flags &= ~1
    nes.clock += passes * period
