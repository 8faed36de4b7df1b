"""The record loop: rows from the emulator into a recording."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from padmimic.bridge import wire
from padmimic.bridge.connection import Connection
from padmimic.datasets.fm2 import POWER, RESET, Movie
from padmimic.datasets.layout import CHUNK_ROWS
from padmimic.datasets.store import DEFAULT_DIRECTORY, RecordingWriter
from padmimic.errors import PadmimicError
from padmimic.games import identify
from padmimic.games.rom import Rom

# Rows go to the file in whole chunks where they can, but not too often, and never too late.
SOONEST_SAVE_SECONDS = 0.2
LATEST_SAVE_SECONDS = 0.7


@dataclass(frozen=True)
class RecordSummary:
    path: Path | None = None  # None if no frame came
    frames: int = 0
    frames_in_play: int = 0
    frames_with_buttons: int = 0
    episodes: int = 0


def record(
    rom: Rom | None = None,
    directory: Path = DEFAULT_DIRECTORY,
    *,
    movie: Movie | None = None,
    frames: int | None = None,
    addresses: Sequence[int] | None = None,
    profile: str | None = None,
    headless: bool = False,
    port: int | None = None,
    executable: Path | None = None,
    stop: threading.Event | None = None,
    on_progress: Callable[[RecordSummary], None] = lambda summary: None,
) -> RecordSummary:
    """Record until `frames`, the movie's end, `stop`, or the closing of the window that this opened.

    With a `rom` this starts FCEUX. Without one it waits for an emulator to connect.
    """
    if movie is not None:
        if rom is None:
            raise PadmimicError(f"The movie needs its ROM (MD5 {movie.rom_md5}). Give the ROM's path as well.")
        movie.require_rom(rom)
    with contextlib.ExitStack() as stack:

        def begin(rom_md5: str, emulator: str, from_movie: bool) -> _Saver:
            source = "movie" if from_movie else "human"
            writer = RecordingWriter(directory, identify(rom_md5, profile), rom_md5, emulator, source, addresses)
            saver = _Saver(stack.enter_context(writer), on_progress)
            stack.callback(saver.save)
            return saver

        # Where the game is known, a wrong ROM or folder shows before a window opens.
        saver = None if rom is None else begin(rom.md5, "fceux", movie is not None)
        connection = stack.enter_context(Connection(rom, headless, port, executable, movie))
        breaks = set() if movie is None else _breaks(movie)
        last_frame = None if movie is None else len(movie.buttons) - 1
        for message in connection.messages(stop):
            if isinstance(message, wire.Hello):
                saver = saver or begin(message.rom_md5, message.emulator, message.movie)
                connection.send(wire.record(patient=headless))
            elif saver is not None and message is not None:
                saver.add(message, message.fresh or message.counter in breaks)
                if saver.rows == frames or message.counter == last_frame:
                    connection.quit()
                    break
            elif saver is not None:
                saver.save()
    return RecordSummary() if saver is None else saver.summary()


def _breaks(movie: Movie) -> set[int]:
    """The rows that a movie's commands cut off from the row before. Power wipes RAM before its own row is read."""
    return {*np.flatnonzero(movie.commands & POWER).tolist(), *(np.flatnonzero(movie.commands & RESET) + 1).tolist()}


class _Saver:
    """Gathers rows into blocks for the writer."""

    def __init__(self, writer: RecordingWriter, on_progress: Callable[[RecordSummary], None]) -> None:
        self._writer = writer
        self._on_progress = on_progress
        self._waiting: list[wire.Frame] = []
        self._oldest = 0.0
        self._rows_with_buttons = 0

    @property
    def rows(self) -> int:
        return self._writer.rows + len(self._waiting)

    def add(self, row: wire.Frame, starts_episode: bool) -> None:
        if starts_episode:
            self.save()
            self._writer.new_episode()
        if not self._waiting:
            self._oldest = time.monotonic()
        self._waiting.append(row)
        if time.monotonic() - self._oldest > (LATEST_SAVE_SECONDS if self.rows % CHUNK_ROWS else SOONEST_SAVE_SECONDS):
            self.save()

    def save(self) -> None:
        rows, self._waiting = self._waiting, []
        if rows:
            buttons = np.array([row.buttons for row in rows], np.uint16)
            ram = np.concatenate([row.ram for row in rows])
            self._writer.append(ram, buttons, np.array([row.counter for row in rows]))
            self._rows_with_buttons += int(buttons.any(axis=1).sum())
            self._on_progress(self.summary())

    def summary(self) -> RecordSummary:
        writer = self._writer
        path = writer.path if writer.rows else None
        return RecordSummary(path, writer.rows, writer.rows_in_play, self._rows_with_buttons, writer.episodes)
