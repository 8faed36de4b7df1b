"""Writing a recording so that it survives the writer's death."""

import contextlib
import os
import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from padmimic.datasets import layout
from padmimic.datasets.episode import Episode
from padmimic.errors import PadmimicError
from padmimic.interfaces import BUTTON_NAMES, RAM_SIZE, Buttons, Game, Ints, Ram


class RecordingWriter:
    """A new file in `directory`. Rows are in the file when `append` returns. A file that gets no rows is removed."""

    def __init__(
        self,
        directory: Path,
        game: Game,
        rom_md5: str,
        emulator: str,
        source: str,
        addresses: Sequence[int] | None = None,
    ) -> None:
        self.path = (
            Path(directory) / f"{game.name}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}{layout.SUFFIX}"
        )
        self.rows = 0
        self.rows_in_play = 0
        self.episodes = 0
        self._game = game
        self._addresses = np.arange(RAM_SIZE) if addresses is None else np.unique(addresses)
        self._next_frame = -1
        self._attributes = {
            "format_version": layout.FORMAT_VERSION,
            "game": game.name,
            "rom_md5": rom_md5,
            "emulator": emulator,
            "button_names": BUTTON_NAMES,
            "source": source,
            "created": time.time(),
        }

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as stack:
            stack.enter_context(layout.writing_lock(self.path))
            layout.create(self.path, self._attributes, self._addresses.astype(np.uint32))
            stack.callback(lambda: layout.finish(self.path) if self.rows else self.path.unlink())
            file = stack.enter_context(_open_for_appending(self.path))
            self._datasets = {key: file[key] for key in layout.COLUMNS}
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def new_episode(self) -> None:
        """The next row does not follow from the last, whatever its frame counter says."""
        self._next_frame = -1

    def append(self, ram: Ram, buttons: Buttons, frame: Ints) -> None:
        """Add rows: all of RAM (N, RAM_SIZE), the buttons (N, 1 or 2 pads) and the frame counter (N,)."""
        block = Episode(ram, buttons, np.asarray(frame, np.int64), self._game.in_play(ram))
        if not len(block):
            return
        if not layout.has_room(self.path, ram.nbytes):
            kept = f" The {self.rows:,} frames so far are safe in {self.path}." if self.rows else ""
            raise PadmimicError(
                f"The disk of {self.path.parent} is full.{kept} Free some space, or use another folder."
            )
        starts = block.frame != np.append(self._next_frame, block.frame[:-1] + 1)
        columns: layout.Columns = {
            "ram": ram.take(self._addresses, axis=1),
            "buttons": np.pad(buttons, ((0, 0), (0, layout.PADS - buttons.shape[1]))),
            "frame": block.frame,
            "episode": self.episodes - 1 + np.cumsum(starts),
            "in_play": block.in_play,
        }
        for key, dataset in self._datasets.items():
            dataset.resize(self.rows + len(block), axis=0)
            dataset[self.rows :] = columns[key]
            dataset.flush()
        self.rows += len(block)
        self.rows_in_play += int(block.in_play.sum())
        self.episodes += int(starts.sum())
        self._next_frame = int(block.frame[-1]) + 1


def _open_for_appending(path: Path) -> h5py.File:
    # h5py.File would open first and turn SWMR on after, and a kill in between leaves a file that nothing opens.
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_libver_bounds(h5py.h5f.LIBVER_V110, h5py.h5f.LIBVER_V110)
    return h5py.File(h5py.h5f.open(os.fsencode(path), h5py.h5f.ACC_RDWR | h5py.h5f.ACC_SWMR_WRITE, access))
