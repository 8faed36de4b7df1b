"""Turns a cartridge's art and maps into C: assets.h and assets.c."""

from collections.abc import Iterable
from pathlib import Path

from padmimic.cartridges.art import TILE, Block, TileTable, cut, read_blocks, sprite_list
from padmimic.cartridges.maps import Scenery

CELL_FIELDS = ("top_left", "top_right", "bottom_left", "bottom_right", "palette", "terrain")


def write_assets(cartridge: Path, out: Path) -> None:
    blocks = [block for path in sorted(cartridge.glob("art/*.txt")) for block in read_blocks(path)]
    background, foreground = TileTable(), TileTable()
    scenery = Scenery(blocks, background)
    sprites = [block for block in blocks if block.kind == "sprite"]
    maps = {path.stem: read_blocks(path) for path in sorted(cartridge.glob("maps/*.txt"))}
    sprite_colours = _colours(blocks)

    header = [f"#define SPRITE_{block.name.upper()} {2 * number}" for number, block in enumerate(sprites)]
    header += [f"#define MAP_{name.upper()} {number}" for number, name in enumerate(maps)]
    header += ["extern const Map maps[];", *_font(blocks, background)]

    source = ['#include "game.h"', *_sprites(sprites, foreground), *_maps(maps, scenery, sprite_colours)]
    for name, values in zip(CELL_FIELDS, zip(*scenery.cells, strict=True), strict=True):
        source.append(_array(f"cell_{name}", values))

    (out / "assets.h").write_text("\n".join(header) + "\n")
    (out / "assets.c").write_text("\n".join(source) + "\n")
    (out / "tiles.bin").write_bytes(bytes(background) + bytes(foreground))


def _array(name: str, values: Iterable[object], element: str = "u8") -> str:
    return f"const {element} {name}[] = {{{', '.join(map(str, values))}}};"


def _colours(blocks: list[Block]) -> list[int]:
    return [
        int(word, 16) for block in blocks if block.kind == "colours" for line in block.lines for word in line.split()
    ]


def _font(blocks: list[Block], table: TileTable) -> list[str]:
    """Makes the characters of C strings tile numbers. A font's name lists its characters, with _ for the space."""
    return [
        # A tile of its own keeps the space from being 0, which ends a string.
        f"#pragma charmap({ord(character)}, {table.add(tile, share=False)})"
        for block in blocks
        if block.kind == "font"
        for character, (_, _, tile) in zip(block.name.replace("_", " "), cut(block.pixels(), TILE), strict=True)
    ]


def _sprites(sprites: list[Block], table: TileTable) -> list[str]:
    lists = [sprite_list(block, table, mirrored) for block in sprites for mirrored in (False, True)]
    names = [f"sprite_{number}" for number in range(len(lists))]
    return [*map(_array, names, lists), _array("sprite_lists", names, "pointer")]


def _maps(maps: dict[str, list[Block]], scenery: Scenery, sprite_colours: list[int]) -> list[str]:
    lines, entries = [], []
    for name, blocks in maps.items():
        columns = scenery.columns([block for block in blocks if block.kind == "layer"])
        colours = _colours(blocks) + sprite_colours
        colours[16] = colours[0]  # the console keeps these two in one place
        lines.append(_array(f"{name}_columns", (value for column in columns for value in column)))
        lines.append(_array(f"{name}_palette", colours))
        entries.append(f"{{{name}_columns, {name}_palette, {len(columns)}}}")
    return [*lines, _array("maps", entries, "Map")]
