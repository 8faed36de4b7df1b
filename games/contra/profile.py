"""Contra's phases, progress and rewards."""

import numpy as np

from padmimic.interfaces import START, Buttons, Flags, Floats, Ints, Ram


class Contra:
    name = "contra"
    stage_count = 8

    def knows(self, rom_md5: str) -> bool:
        return rom_md5 == "5a5c2f4f1cafb1f55a8dc0d5ad4550e5"

    def started(self, ram: Ram) -> Flags:
        return (ram[:, 0x18] == 6) | (ram[:, 0x18] == 5) & ~np.isin(ram[:, 0x2C], (6, 7, 10)) & ((ram[:, 0x38] & ram[:, 0x39]) == 0)

    def in_play(self, ram: Ram, player: int = 0) -> Flags:
        return (ram[:, 0x18] == 5) & (ram[:, 0x2C] == 4) & (ram[:, 0x25] == 0) & (ram[:, 0x90 + player] == 1) & (ram[:, 0x1B] == 0)

    def dying(self, ram: Ram, player: int = 0) -> Flags:
        return (ram[:, 0x18] == 5) & (ram[:, 0x90 + player] == 2)

    def stage(self, ram: Ram) -> Ints:
        return ram[:, 0x30].astype(np.int64)

    def progress(self, ram: Ram, player: int = 0) -> Floats:
        return ((ram[:, 0x64] * 256.0 + ram[:, 0x65] + ram[:, 0x334]) / 3250).astype(np.float32)

    def menu_buttons(self, ram: Ram) -> Buttons:
        return np.where(ram[:, 0x1A] & 8, START, 0).astype(np.uint16)
