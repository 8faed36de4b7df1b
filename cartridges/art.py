"""Pixel art kept as text, and its conversion to NES tiles.

A file is a list of blocks. Each starts with a line `@kind name option=value ...`, and lines that start with `;` are
comments. In a picture `.` is transparent, and `#`, `+` and `o` are colours 1, 2 and 3 of its palette.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from padmimic.errors import PadmimicError

Pixels = NDArray[np.uint8]

COLOURS = ".#+o"
TILE = 8
TABLE_TILES = 256
MIRRORED = 0x40


@dataclass
class Block:
    kind: str
    name: str
    options: dict[str, str]
    lines: list[str] = field(default_factory=list)

    def number(self, option: str) -> int:
        return int(self.options.get(option, 0))

    def pixels(self, unit: int = TILE) -> Pixels:
        widths = {len(line) for line in self.lines}
        if len(widths) != 1 or widths.pop() % unit or len(self.lines) % unit or set("".join(self.lines)) - set(COLOURS):
            raise PadmimicError(f"The picture {self.name} must be a rectangle of {COLOURS}, in units of {unit} pixels.")
        return np.array([[COLOURS.index(pixel) for pixel in line] for line in self.lines], np.uint8)


def read_blocks(path: Path) -> list[Block]:
    blocks: list[Block] = []
    for line in path.read_text().splitlines():
        if line.startswith("@"):
            kind, name, *options = line[1:].split()
            blocks.append(Block(kind, name, dict(option.split("=", 1) for option in options)))
        elif line and not line.startswith(";"):
            blocks[-1].lines.append(line)
    return blocks


def cut(pixels: Pixels, size: int) -> list[tuple[int, int, Pixels]]:
    """The squares of a picture, each after its x and y."""
    height, width = pixels.shape
    return [(x, y, pixels[y : y + size, x : x + size]) for y in range(0, height, size) for x in range(0, width, size)]


class TileTable:
    """One of the console's two tables of tiles. Equal tiles are stored once."""

    def __init__(self) -> None:
        self.tiles: list[bytes] = []

    def add(self, pixels: Pixels, share: bool = True) -> int:
        tile = np.packbits(pixels & 1).tobytes() + np.packbits(pixels >> 1).tobytes()
        if share and tile in self.tiles:
            return self.tiles.index(tile)
        if len(self.tiles) == TABLE_TILES:
            raise PadmimicError(f"The art needs more than {TABLE_TILES} different tiles in one table.")
        self.tiles.append(tile)
        return len(self.tiles) - 1

    def __bytes__(self) -> bytes:
        return b"".join(self.tiles).ljust(TABLE_TILES * 16, b"\0")


def sprite_list(block: Block, table: TileTable, mirrored: bool) -> bytes:
    """A sprite as common/sprites.s reads it. It is centred on the pen, then moved by its options `x` and `y`."""
    pixels = block.pixels()
    entries = []
    for x, y, tile in cut(pixels, TILE):
        if tile.any():
            left = x - pixels.shape[1] // 2 + block.number("x")
            top = y - pixels.shape[0] // 2 + block.number("y") - 1  # the console draws sprites one line late
            entries += [128 + (-left - TILE if mirrored else left), top % 256, table.add(tile), MIRRORED * mirrored]
    return bytes([*entries, 0])
