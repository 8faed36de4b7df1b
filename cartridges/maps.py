"""Maps kept as text, one character for each cell of 16 x 16 pixels."""

import numpy as np

from padmimic.cartridges.art import TILE, Block, TileTable, cut
from padmimic.errors import PadmimicError

CELL = 16
ROWS = 15


class Scenery:
    """What a map's characters stand for: a `@picture` of one or more cells, or the `@marker` of an object."""

    def __init__(self, blocks: list[Block], table: TileTable) -> None:
        blank = table.add(np.zeros((TILE, TILE), np.uint8))
        # Tiles at top left, top right, bottom left and bottom right; then palette and terrain.
        self.cells: list[tuple[int, ...]] = [(blank, blank, blank, blank, 0, 0)]
        self.markers = {block.options["key"]: block.name for block in blocks if block.kind == "marker"}
        self.pictures = {block.options["key"]: self._add(block, table) for block in blocks if block.kind == "picture"}

    def _add(self, block: Block, table: TileTable) -> list[tuple[int, int, int]]:
        """A picture's cells, each after its column and row. Its key on a map marks the top left one."""
        placed = []
        for x, y, pixels in cut(block.pixels(CELL), CELL):
            if pixels.any():
                tiles = (table.add(tile) for _, _, tile in cut(pixels, TILE))
                cell = (*tiles, block.number("palette"), block.number("terrain"))
                if cell not in self.cells:
                    self.cells.append(cell)
                placed.append((x // CELL, y // CELL, self.cells.index(cell)))
        return placed

    def columns(self, layers: list[Block]) -> list[list[int | str]]:
        """Paint layers from back to front, repeating the narrow ones, into columns as common/nes.h describes them."""
        width = max(len(layer.lines[0]) for layer in layers)
        grid = np.zeros((width, ROWS + 1), int)
        markers: list[int | str] = [0] * width
        for layer in layers:
            if len(layer.lines) != ROWS or len({len(line) for line in layer.lines}) != 1 or width % 2:
                raise PadmimicError(f"The layer {layer.name} must have {ROWS} rows of one length, and an even width.")
            for column, row in np.ndindex(width, ROWS):
                key = layer.lines[row][column % len(layer.lines[row])]
                if key in self.markers:
                    markers[column] = f"{self.markers[key]} * 16 + {row}"
                elif key in self.pictures:
                    for right, down, cell in self.pictures[key]:
                        if column + right < width and row + down < ROWS:
                            grid[column + right, row + down] = cell
                elif key != ".":
                    raise PadmimicError(f"The layer {layer.name} uses {key!r}, which is no picture or marker.")
        palettes = np.array([cell[4] for cell in self.cells])[grid]
        pairs = palettes[0::2] | palettes[1::2] << 2
        attributes = pairs[:, 0::2] | pairs[:, 1::2] << 4
        return [[*grid[i, :ROWS].tolist(), markers[i], *attributes[i // 2].tolist()] for i in range(width)]
