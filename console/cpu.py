"""The 6502. `_execute` is written once for all opcodes; the compiler makes a copy for each row of the table."""

from typing import Any

from padmimic.compiling import inlined, routine, signed, whole
from padmimic.console import opcodes
from padmimic.console.bus import program_offset, read, read_word, write
from padmimic.console.dispatch import dispatcher
from padmimic.console.hints import likely, never_inline
from padmimic.console.state import Bytes, Nes

Op: Any = opcodes.Op
Mode: Any = opcodes.Mode
# a, x, y, pc, carry, result, clock. Flags N and Z are worked out from the last result, and only when needed.
Registers = tuple[int, int, int, int, int, int, int]

CARRY, ZERO, INTERRUPT, DECIMAL, BREAK, UNUSED, OVERFLOW, NEGATIVE = (1 << bit for bit in range(8))
RESULT_NEGATIVE = 0x180  # bit 8 lets a result be negative and zero at once, as after BIT or PLP
NMI_VECTOR, BREAK_VECTOR = 0xFFFA, 0xFFFE


@inlined
def _pack_flags(nes: Nes, carry: int, result: int) -> int:
    negative = NEGATIVE if result & RESULT_NEGATIVE else 0
    return nes.flags & (INTERRUPT | DECIMAL | OVERFLOW) | UNUSED | negative | (0 if result & 0xFF else ZERO) | carry


@inlined
def _unpack_flags(flags: int) -> tuple[int, int]:
    return flags & CARRY, (flags & NEGATIVE) << 1 | ~flags & ZERO


@inlined
def _push(nes: Nes, value: int) -> None:
    nes.ram[0x100 | nes.sp & 0xFF] = value
    nes.sp = nes.sp - 1 & 0xFF


@inlined
def _pull(nes: Nes) -> int:
    nes.sp = nes.sp + 1 & 0xFF
    return whole(nes.ram[0x100 | nes.sp])


@routine
def interrupt(nes: Nes, rom: Bytes, pc: int, flags: int, vector: int) -> int:
    _push(nes, pc >> 8)
    _push(nes, pc)
    _push(nes, flags)
    nes.flags |= INTERRUPT
    return read_word(nes, rom, vector, vector + 1)


@inlined
def _locate(nes: Nes, mode: int, operand: int, x: int, y: int) -> tuple[int, int]:
    """The operand's address, and 1 if indexing crossed a page."""
    byte = operand & 0xFF
    if mode == Mode.ZP:
        return byte, 0
    if mode == Mode.ZPX or mode == Mode.ZPY:
        return byte + (x if mode == Mode.ZPX else y) & 0xFF, 0
    if mode == Mode.INDX or mode == Mode.INDY:
        pointer = byte + x & 0xFF if mode == Mode.INDX else byte
        operand = whole(nes.ram[pointer]) | nes.ram[pointer + 1 & 0xFF] << 8
    index = x if mode == Mode.ABSX else y if mode == Mode.ABSY or mode == Mode.INDY else 0
    return operand + index & 0xFFFF, (operand & 0xFF) + index >> 8


@inlined
def _branch_taken(nes: Nes, op: int, carry: int, result: int) -> bool:
    if op == Op.BPL or op == Op.BMI:
        return (result & RESULT_NEGATIVE != 0) == (op == Op.BMI)
    if op == Op.BVC or op == Op.BVS:
        return (nes.flags & OVERFLOW != 0) == (op == Op.BVS)
    if op == Op.BCC or op == Op.BCS:
        return (carry != 0) == (op == Op.BCS)
    return (result & 0xFF == 0) == (op == Op.BEQ)


@inlined
def _stop_if_idle(nes: Nes, rom: Bytes, pc: int) -> None:
    mark = rom[nes.program_size + program_offset(nes, pc) & 0xFFFFFF]
    if not likely(mark == 0) and pc >= 0x8000:
        nes.loop, nes.until = mark, 0


@inlined
def _execute(
    nes: Nes, rom: Bytes, registers: Registers, operand: int, op: int, mode: int, size: int, cycles: int, penalty: int
) -> Registers:
    a, x, y, here, carry, result, clock = registers
    pc = here + size & 0xFFFF
    address, crossed = _locate(nes, mode, operand, x, y)
    clock += cycles + (crossed & penalty)
    value = 0
    if op <= Op.INC:
        value = a if mode == Mode.NONE else operand & 0xFF if mode == Mode.IMM else read(nes, rom, address)

    if op == Op.ADC or op == Op.SBC:
        if op == Op.SBC:
            value ^= 0xFF
        total = a + value + carry
        nes.flags = nes.flags & ~OVERFLOW | ((a ^ total) & (value ^ total)) >> 1 & OVERFLOW
        carry = total >> 8
        a = result = total & 0xFF
    elif op == Op.AND:
        a = result = a & value
    elif op == Op.EOR:
        a = result = a ^ value
    elif op == Op.ORA:
        a = result = a | value
    elif op == Op.CMP or op == Op.CPX or op == Op.CPY:
        difference = (a if op == Op.CMP else x if op == Op.CPX else y) - value
        carry, result = whole(difference >= 0), difference & 0xFF
    elif op == Op.LDA:
        a = result = value
    elif op == Op.LDX:
        x = result = value
    elif op == Op.LDY:
        y = result = value
    elif op == Op.BIT:
        nes.flags = nes.flags & ~OVERFLOW | value & OVERFLOW
        result = a & value | (value & NEGATIVE) << 1
    elif op <= Op.INC:
        if op == Op.ASL or op == Op.ROL:
            carry, result = value >> 7, value << 1 & 0xFF | (carry if op == Op.ROL else 0)
        elif op == Op.LSR or op == Op.ROR:
            carry, result = value & 1, value >> 1 | (carry << 7 if op == Op.ROR else 0)
        else:
            result = value + (1 if op == Op.INC else -1) & 0xFF
        if mode == Mode.NONE:
            a = result
        else:
            clock = write(nes, rom, address, result, clock)
    elif op <= Op.STY:
        clock = write(nes, rom, address, a if op == Op.STA else x if op == Op.STX else y, clock)
    elif mode == Mode.REL:
        if _branch_taken(nes, op, carry, result):
            target = pc + signed(operand & 0xFF) & 0xFFFF
            clock += 1 + ((target ^ pc) >> 8 & 1)
            pc = target
            _stop_if_idle(nes, rom, here)
    elif mode == Mode.IND:
        pc = read_word(nes, rom, address, address & 0xFF00 | address + 1 & 0xFF)
    elif op == Op.JMP:
        pc = address
        _stop_if_idle(nes, rom, here)
    elif op == Op.JSR:
        _push(nes, pc - 1 >> 8)
        _push(nes, pc - 1)
        pc = address
    elif op == Op.RTS:
        pc = (_pull(nes) | _pull(nes) << 8) + 1 & 0xFFFF
    elif op == Op.BRK:
        pc = interrupt(nes, rom, pc + 1, _pack_flags(nes, carry, result) | BREAK, BREAK_VECTOR)
    elif op == Op.RTI or op == Op.PLP:
        nes.flags = _pull(nes)
        carry, result = _unpack_flags(nes.flags)
        if op == Op.RTI:
            pc = _pull(nes) | _pull(nes) << 8
    elif op == Op.PHA or op == Op.PHP:
        _push(nes, a if op == Op.PHA else _pack_flags(nes, carry, result) | BREAK)
    elif op == Op.PLA:
        a = result = _pull(nes)
    elif op == Op.CLC or op == Op.SEC:
        carry = whole(op == Op.SEC)
    elif op == Op.CLI or op == Op.CLV or op == Op.CLD:
        nes.flags &= ~(INTERRUPT if op == Op.CLI else OVERFLOW if op == Op.CLV else DECIMAL)
    elif op == Op.SEI or op == Op.SED:
        nes.flags |= INTERRUPT if op == Op.SEI else DECIMAL
    elif op == Op.DEX or op == Op.INX:
        x = result = x + (1 if op == Op.INX else -1) & 0xFF
    elif op == Op.DEY or op == Op.INY:
        y = result = y + (1 if op == Op.INY else -1) & 0xFF
    elif op == Op.TAX or op == Op.TSX:
        x = result = a if op == Op.TAX else nes.sp
    elif op == Op.TAY:
        y = result = a
    elif op == Op.TXA or op == Op.TYA:
        a = result = x if op == Op.TXA else y
    elif op == Op.TXS:
        nes.sp = x
    return a, x, y, pc, carry, result, clock


@inlined
def _jam(nes: Nes, rom: Bytes, registers: Registers, operand: int) -> Registers:
    nes.jammed, nes.until = 1, 0
    return registers


@inlined
def _peek(nes: Nes, rom: Bytes, registers: Registers) -> tuple[int, int]:
    """The next opcode and operand, if there is time to run them and they lie within one bank of ROM; else -1."""
    pc = registers[3]
    if likely(registers[6] < nes.until) and likely((pc >= 0x8000) & (pc & 0x3FFF < 0x3FFE)):
        offset = program_offset(nes, pc)
        return whole(rom[offset]), whole(rom[offset + 1]) | rom[offset + 2] << 8
    return -1, 0


_dispatch = dispatcher(_execute, _jam, _peek)


@routine
def run_cpu(nes: Nes, rom: Bytes) -> None:
    """Run whole instructions until the clock reaches `nes.until`."""
    never_inline()
    carry, result = _unpack_flags(nes.flags)
    registers = nes.a, nes.x, nes.y, nes.pc, carry, result, nes.clock
    while True:
        opcode, operand = _peek(nes, rom, registers)
        if not likely(opcode >= 0):
            if registers[6] >= nes.until:
                break
            pc = registers[3]
            opcode = read_word(nes, rom, pc, pc) & 0xFF
            operand = read_word(nes, rom, pc + 1 & 0xFFFF, pc + 2 & 0xFFFF)
        registers = _dispatch(nes, rom, registers, opcode, operand)
    nes.a, nes.x, nes.y, nes.pc, carry, result, nes.clock = registers
    nes.flags = _pack_flags(nes, carry, result)
