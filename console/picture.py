"""Drawing a frame from what the game left in video memory."""

import numpy as np

from padmimic.console.state import TILE_BANK, Bytes, Nes
from padmimic.console.video import LINES

WIDTH = 256
SPRITES_PER_LINE = 8


def _make_palette() -> Bytes:
    """Decode the console's composite signal: each colour is a square wave between two levels, in one of 12 phases."""
    lows, highs = np.array([0.228, 0.312, 0.552, 0.880]), np.array([0.616, 0.840, 1.100, 1.100])
    level, hue = np.divmod(np.arange(64)[:, None], 16)
    phase = np.arange(12)
    is_high = (hue == 0) | (hue < 13) & ((hue + phase) % 12 < 6)
    black, white = lows[1], highs[3]
    signal = (np.where(hue > 13, black, np.where(is_high, highs[level], lows[level])) - black) / (white - black)
    angle = np.pi * (phase + 3.9) / 6
    yiq = signal @ np.stack([np.ones(12), 1.7 * np.cos(angle), 1.7 * np.sin(angle)], axis=1) / 12
    rgb = yiq @ np.array([[1, 1, 1], [0.956, -0.272, -1.106], [0.621, -0.647, 1.703]])
    return (rgb.clip(0, 1) * 255).round().astype(np.uint8)


PALETTE = _make_palette()


def draw_colour_indices(nes: Nes, tile_rom: bytes) -> Bytes:
    """(240, 256) indices into PALETTE."""
    source = np.frombuffer(tile_rom, np.uint8) if tile_rom else nes["tile_ram"]
    banks = np.concatenate([source[start : start + TILE_BANK] for start in nes["tile_banks"]])
    planes = np.unpackbits(banks).reshape(512, 2, 8, 8)
    tiles = (planes[:, 0] | planes[:, 1] << 1).astype(np.uint8)
    entries = _background(nes, tiles)
    sprites, behind = _sprites(nes, tiles)
    for layer, shown, shown_at_left in ((entries, 0x08, 0x02), (sprites, 0x10, 0x04)):
        layer[:, : WIDTH if not nes["mask"] & shown else 0 if nes["mask"] & shown_at_left else 8] = 0
    entries = np.where((sprites != 0) & ~(behind & (entries != 0)), sprites, entries)
    return nes["palette"][entries] & (0x30 if nes["mask"] & 1 else 0x3F)


def _background(nes: Nes, tiles: Bytes) -> Bytes:
    """Palette entries, 0 where clear. One change of scroll in mid-picture is followed, as for a status bar."""
    line = np.arange(LINES)[:, None]
    scroll, fine_x, control = (
        np.where(line < nes["split"]["line"], nes["top"][key], nes["split"][key])
        for key in ("scroll", "fine_x", "control")
    )
    top = nes["top"]["scroll"]
    first_y = (top >> 5 & 31) << 3 | top >> 12 & 7
    # A scroll that starts inside the attribute rows comes round to the same nametable.
    crossed, y = np.divmod(first_y + line, LINES) if first_y < LINES else (0, first_y + line & 0xFF)
    x = ((scroll & 31) << 3 | fine_x) + np.arange(WIDTH)
    table = (scroll >> 10 ^ x >> 8) & 1 | (top >> 11 ^ crossed) % 2 << 1
    base, x = (nes["mirroring"] >> 2 * table & 3) << 10, x & 0xFF
    tile = nes["nametables"][base | y >> 3 << 5 | x >> 3] | (control & 0x10) << 4
    palette = nes["nametables"][base | 0x3C0 | y >> 5 << 3 | x >> 5] >> (y >> 2 & 4 | x >> 3 & 2) & 3
    pixels = tiles[tile, y & 7, x & 7]
    return np.where(pixels != 0, palette << 2 | pixels, 0).astype(np.uint8)


def _sprites(nes: Nes, tiles: Bytes) -> tuple[Bytes, np.ndarray]:
    entries = np.zeros((LINES + 32, WIDTH + 8), np.uint8)
    behind = np.zeros(entries.shape, bool)
    on_line = np.zeros((len(entries), 1), int)
    control = int(nes["top"]["control"])
    for top, tile, attributes, left in nes["sprites"].reshape(64, 4).tolist():
        if top >= LINES:
            continue
        if control & 0x20:
            first = (tile & 1) << 8 | tile & 0xFE
            pixels = tiles[first : first + 2].reshape(16, 8)
        else:
            pixels = tiles[(control & 8) << 5 | tile]
        pixels = pixels[:: -1 if attributes & 0x80 else 1, :: -1 if attributes & 0x40 else 1]
        rows, columns = slice(top + 1, top + 1 + len(pixels)), slice(left, left + 8)
        on_line[rows] += 1
        drawn = (pixels != 0) & (entries[rows, columns] == 0) & (on_line[rows] <= SPRITES_PER_LINE)
        entries[rows, columns][drawn] = 0x10 | (attributes & 3) << 2 | pixels[drawn]
        behind[rows, columns][drawn] = attributes & 0x20
    return entries[:LINES, :WIDTH], behind[:LINES, :WIDTH]
