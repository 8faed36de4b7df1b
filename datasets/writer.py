"""Writing a recording so that it survives the writer's death."""

import os
import secrets
import shutil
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

PADS = 2
SPARE_DISK_BYTES = 4 << 20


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
        self._lock = layout.writing_lock(self.path)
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
        self._require_room(0)
        self._lock.acquire()
        widths = {"ram": (len(self._addresses),), "buttons": (PADS,)}
        empty = {key: np.zeros((0, *widths.get(key, ())), kind) for key, kind in layout.COLUMNS.items()}
        layout.write_file(self.path, self._attributes, self._addresses.astype(np.uint32), empty)
        # h5py.File would open first and turn SWMR on after, and a kill in between leaves a file that nothing opens.
        access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
        access.set_libver_bounds(h5py.h5f.LIBVER_V110, h5py.h5f.LIBVER_V110)
        flags = h5py.h5f.ACC_RDWR | h5py.h5f.ACC_SWMR_WRITE
        self._file = h5py.File(h5py.h5f.open(os.fsencode(self.path), flags, access))
        self._datasets = {key: self._file[key] for key in layout.COLUMNS}
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        if not self.rows:
            self.path.unlink()
        layout.release(self._lock)

    def new_episode(self) -> None:
        """The next row does not follow from the last, whatever its frame counter says."""
        self._next_frame = -1

    def append(self, ram: Ram, buttons: Buttons, frame: Ints) -> None:
        """Add rows: all of RAM (N, RAM_SIZE), the buttons (N, 1 or 2 pads) and the frame counter (N,)."""
        block = Episode(ram, buttons, np.asarray(frame, np.int64), self._game.in_play(ram))
        if not len(block):
            return
        self._require_room(ram.nbytes)
        starts = block.frame != np.append(self._next_frame, block.frame[:-1] + 1)
        columns: layout.Columns = {
            "ram": ram.take(self._addresses, axis=1),
            "buttons": np.pad(buttons, ((0, 0), (0, PADS - buttons.shape[1]))),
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

    def _require_room(self, size: int) -> None:
        # HDF5 cannot close a file cleanly after a failed write, so stop short of one.
        if shutil.disk_usage(self.path.parent).free < size + SPARE_DISK_BYTES:
            kept = f" The {self.rows:,} frames so far are safe in {self.path}." if self.rows else ""
            raise PadmimicError(
                f"The disk of {self.path.parent} is full.{kept} Free some space, or use another folder."
            )
