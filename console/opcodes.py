"""The 6502's 151 official opcodes."""

from enum import IntEnum
from typing import NamedTuple

# Each cell is opcode:cycles. A + costs one more cycle when indexing crosses a page.
_TABLE = """
     NONE  IMM   ZP    ZPX   ZPY   ABS   ABSX   ABSY   INDX  INDY   IND   REL
ADC  .     69:2  65:3  75:4  .     6D:4  7D:4+  79:4+  61:6  71:5+  .     .
AND  .     29:2  25:3  35:4  .     2D:4  3D:4+  39:4+  21:6  31:5+  .     .
CMP  .     C9:2  C5:3  D5:4  .     CD:4  DD:4+  D9:4+  C1:6  D1:5+  .     .
EOR  .     49:2  45:3  55:4  .     4D:4  5D:4+  59:4+  41:6  51:5+  .     .
LDA  .     A9:2  A5:3  B5:4  .     AD:4  BD:4+  B9:4+  A1:6  B1:5+  .     .
ORA  .     09:2  05:3  15:4  .     0D:4  1D:4+  19:4+  01:6  11:5+  .     .
SBC  .     E9:2  E5:3  F5:4  .     ED:4  FD:4+  F9:4+  E1:6  F1:5+  .     .
BIT  .     .     24:3  .     .     2C:4
CPX  .     E0:2  E4:3  .     .     EC:4
CPY  .     C0:2  C4:3  .     .     CC:4
LDX  .     A2:2  A6:3  .     B6:4  AE:4  .      BE:4+
LDY  .     A0:2  A4:3  B4:4  .     AC:4  BC:4+
ASL  0A:2  .     06:5  16:6  .     0E:6  1E:7
LSR  4A:2  .     46:5  56:6  .     4E:6  5E:7
ROL  2A:2  .     26:5  36:6  .     2E:6  3E:7
ROR  6A:2  .     66:5  76:6  .     6E:6  7E:7
DEC  .     .     C6:5  D6:6  .     CE:6  DE:7
INC  .     .     E6:5  F6:6  .     EE:6  FE:7
STA  .     .     85:3  95:4  .     8D:4  9D:5   99:5   81:6  91:6
STX  .     .     86:3  .     96:4  8E:4
STY  .     .     84:3  94:4  .     8C:4
JMP  .     .     .     .     .     4C:3  .      .      .     .      6C:5
JSR  .     .     .     .     .     20:6
BPL  .     .     .     .     .     .     .      .      .     .      .     10:2
BMI  .     .     .     .     .     .     .      .      .     .      .     30:2
BVC  .     .     .     .     .     .     .      .      .     .      .     50:2
BVS  .     .     .     .     .     .     .      .      .     .      .     70:2
BCC  .     .     .     .     .     .     .      .      .     .      .     90:2
BCS  .     .     .     .     .     .     .      .      .     .      .     B0:2
BNE  .     .     .     .     .     .     .      .      .     .      .     D0:2
BEQ  .     .     .     .     .     .     .      .      .     .      .     F0:2
BRK  00:7
RTI  40:6
RTS  60:6
PHA  48:3
PHP  08:3
PLA  68:4
PLP  28:4
CLC  18:2
SEC  38:2
CLI  58:2
SEI  78:2
CLV  B8:2
CLD  D8:2
SED  F8:2
DEX  CA:2
DEY  88:2
INX  E8:2
INY  C8:2
TAX  AA:2
TAY  A8:2
TSX  BA:2
TXA  8A:2
TXS  9A:2
TYA  98:2
NOP  EA:2
"""
_MODES, *_ROWS = (line.split() for line in _TABLE.strip().splitlines())

Mode = IntEnum("Mode", _MODES)  # type: ignore[misc]
# In the table's order, which groups them: those that read, read and write back, and only write.
Op = IntEnum("Op", [row[0] for row in _ROWS])  # type: ignore[misc]


class Opcode(NamedTuple):
    operation: int
    mode: int
    size: int
    cycles: int
    page_penalty: int


def _size(mode: str) -> int:
    return 1 if mode == "NONE" else 3 if mode in ("ABS", "ABSX", "ABSY", "IND") else 2


OPCODES = {
    int(cell[:2], 16): Opcode(Op[name], Mode[mode], _size(mode), int(cell[3]), cell.count("+"))
    for name, *cells in _ROWS
    for mode, cell in zip(_MODES, cells, strict=False)
    if cell != "."
}

# The opcodes that most often follow each common one, as counted in Contra and outpost. This bears on speed alone.
_FOLLOWERS = """
05>4AAA9D 0A>A80A29 10>BDA986 18>69657D 1D>91 20>8AA59D 25>05 26>88AD 29>F00585 30>A665BD 38>E5E9 45>9D 49>9D
4A>4A0526 4C>A585BD 60>88204C 65>9DB085 66>AD 68>6085 69>AA859D 6A>29 7D>9D 84>BC20A5 85>A54AC8 86>BD60 88>10D0F0
8A>1829 8D>A5B9 90>BDC965 91>E8 98>0A18 99>BD6088 9D>C820BD A0>B120BD A4>B930F0 A5>C9F029 A6>CAA9A0 A8>B9B1B0
A9>9D858D AA>60BDF0 AD>854A8D B0>20B9A4 B1>859DF0 B5>F0C929 B9>85994C BC>84 BD>F08599 C0>90 C5>B0 C6>8AD04C C8>B1C6A5
C9>B0D090 CA>10 D0>B1A5AD DE>D0 E0>90F0B0 E5>C5 E6>4C E8>E8E0C8 F0>A5A4CA
"""
FOLLOWERS = {int(cell[:2], 16): bytes.fromhex(cell[3:]) for cell in _FOLLOWERS.split()}
