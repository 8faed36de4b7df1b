"""Every opcode against py65, an independent 6502."""

from pathlib import Path

import numpy as np
import pytest
from numba import njit
from py65.devices.mpu6502 import MPU

from padmimic.console.console import Console
from padmimic.console.cpu import run_cpu
from padmimic.console.opcodes import OPCODES, Mode, Op
from padmimic.games.rom import Rom

CASES = 300
FLAGS_THAT_EXIST = 0xCF
DECIMAL = 0x08
REGISTERS = ("a", "x", "y", "sp", "pc")
# py65's table has 3 cycles here, where MOS's manual has 6 like every other absolute read-modify-write.
PY65_CYCLE_ERRATA = {0xCE: 3}


@njit
def run_one_instruction(states, image):
    states[0].until = states[0].clock + 1
    run_cpu(states[0], image)


class Memory:
    """The NES's address map, as far as it is plain memory."""

    def __init__(self, ram, image):
        self.ram, self.image, self.touched_device = ram.tolist(), image, False

    def __getitem__(self, address):
        address &= 0xFFFF
        self.touched_device |= 0x2000 <= address < 0x8000
        return self.ram[address & 0x7FF] if address < 0x8000 else int(self.image[address - 0x8000])

    def __setitem__(self, address, value):
        self.touched_device |= 0x2000 <= address < 0x8000
        if address < 0x8000:
            self.ram[address & 0x7FF] = value


def test_the_table_has_exactly_the_official_opcodes():
    theirs = {number: name for number, (name, _) in enumerate(MPU.disassemble) if name != "???"}
    assert {number: Op(opcode.operation).name for number, opcode in OPCODES.items()} == theirs
    assert len(OPCODES) == 151


@pytest.mark.parametrize(
    "number", OPCODES, ids=lambda n: f"{Op(OPCODES[n].operation).name}-{Mode(OPCODES[n].mode).name}"
)
def test_results_flags_and_cycles_match_py65(number):
    random = np.random.default_rng(number)
    console = Console(Rom(Path("test.nes"), bytes(16), bytes(0x8000), b""))
    image, states, checked = np.zeros(0x10000, np.uint8), console.states, 0
    image[:0x8000] = random.integers(256, size=0x8000)
    edges = np.array([0, 1, 0x7F, 0x80, 0xFE, 0xFF])
    for case in range(CASES):
        some = lambda size: random.choice(edges, size) if case % 3 == 0 else random.integers(256, size=size)  # noqa: B023, E731
        states["ram"] = some(2048)
        a, x, y, sp, flags, low, high = map(int, some(7))
        if Op(OPCODES[number].operation).name in ("ADC", "SBC"):
            flags &= ~DECIMAL  # the NES's processor has no decimal mode
        pc = int(random.choice([random.integers(0x8000, 0xFFF0), 0xBFFE, 0xBFFF, 0x80FE, 0x0300]))
        (image[pc - 0x8000 :] if pc >= 0x8000 else states["ram"][0, pc:])[:3] = number, low, high
        theirs = MPU(Memory(states["ram"][0], image))
        for name, value in zip(REGISTERS, (a, x, y, sp, pc), strict=True):
            states[name] = value
            setattr(theirs, name, value)
        states["flags"], states["clock"], theirs.p = flags, 0, flags

        theirs.step()
        if theirs.memory.touched_device:
            continue
        run_one_instruction(states, image)

        checked += 1
        assert [states[name][0] for name in REGISTERS] == [getattr(theirs, name) for name in REGISTERS]
        assert states["flags"][0] & FLAGS_THAT_EXIST == theirs.p & FLAGS_THAT_EXIST
        assert states["clock"][0] == theirs.processorCycles + PY65_CYCLE_ERRATA.get(number, 0)
        assert states["ram"][0].tolist() == theirs.memory.ram
    assert checked > CASES / 3
