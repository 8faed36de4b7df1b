"""Finding and reading recordings."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from padmimic.datasets import layout
from padmimic.datasets.episode import Episode
from padmimic.datasets.writer import RecordingWriter
from padmimic.errors import PadmimicError
from padmimic.interfaces import RAM_SIZE, Ints

__all__ = ["DEFAULT_DIRECTORY", "Recording", "RecordingWriter", "find_recordings", "read_recording"]

DEFAULT_DIRECTORY = Path("recordings")
MAX_ROWS = 5_200_000  # a day of play
MAX_PADS = 4
MAX_CHUNK_BYTES = 64 << 20
MAX_COMPRESSION = 1100  # beyond what gzip can do, so a file that claims more does not hold its rows


@dataclass(frozen=True, eq=False)
class Recording:
    game: str
    rom_md5: str
    emulator: str
    source: str  # human, movie, search or policy
    button_names: tuple[str, ...]
    addresses: Ints  # the bytes of RAM that were recorded
    episodes: list[Episode]


def find_recordings(paths: Sequence[Path], game: str | None = None) -> list[Path]:
    """The recordings of `game`, or else of the game last recorded, in these files and folders, oldest first."""
    places = [Path(path) for path in paths] or [DEFAULT_DIRECTORY]
    found: dict[Path, tuple[float, Path, str]] = {}
    for place in places:
        if paths and not place.exists():
            raise PadmimicError(f"There is nothing at {place}. Give a recording, or a folder of them.")
        for path in [place] if place.is_file() else place.rglob(f"[!.]*{layout.SUFFIX}"):
            with _open(path) as file:
                created = float(file.attrs.get("created", path.stat().st_mtime))
                found[path.resolve()] = (created, path, _text(file.attrs["game"]))
    by_age = sorted(found.values())
    chosen = [path for _, path, name in by_age if name == (game or by_age[-1][2])]
    if not chosen:
        raise PadmimicError(
            f"There are no recordings{f' of {game}' if game else ''} in {', '.join(map(str, places))}. "
            "Make one with `padmimic record`."
        )
    return chosen


def read_recording(path: Path) -> Recording:
    """Read a whole recording, even while it is being written, and mend it if its writer was killed."""
    path = Path(path)
    with _open(path) as file:
        _check_layout(file, path.stat().st_size)
        rows = layout.whole_rows(file)
        columns = {key: file[key][:rows].astype(kind, copy=False) for key, kind in layout.COLUMNS.items()}
        addresses, attributes, unfinished = file["addresses"][:], dict(file.attrs), file.swmr_mode
        game, rom_md5, emulator, source = (_text(attributes[key]) for key in ("game", "rom_md5", "emulator", "source"))
        button_names = tuple(map(_text, attributes["button_names"]))
        if not re.fullmatch("[0-9a-f]{32}", rom_md5):
            raise ValueError("rom_md5 is no MD5")
        episodes = _episodes(columns, addresses.astype(np.int64))
    if unfinished:
        # It stays as it is if its writer is alive, or the folder is read-only.
        with contextlib.suppress(OSError), layout.writing_lock(path.resolve()):
            layout.finish(path.resolve())
    return Recording(game, rom_md5, emulator, source, button_names, addresses.astype(np.int64), episodes)


@contextlib.contextmanager
def _open(path: Path) -> Iterator[h5py.File]:
    """Open a recording. Whatever goes wrong while it is open is put down to the file."""
    path.open("rb").close()  # a missing or forbidden file is not a damaged one
    try:
        try:
            file = h5py.File(path, "r")
        except OSError as error:
            if "already open for write" not in str(error):
                raise
            file = h5py.File(path, "r", swmr=True)
        with file:
            if (version := int(file.attrs["format_version"])) != layout.FORMAT_VERSION:
                raise PadmimicError(
                    f"{path} has format {version}, and this padmimic reads format {layout.FORMAT_VERSION}. "
                    "Upgrade padmimic."
                )
            yield file
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise PadmimicError(
            f"{path} is damaged, or is no recording: {error}. Restore it from a copy, or move it out of the way."
        ) from error
    except MemoryError as error:
        raise PadmimicError(f"{path} is too long for this machine's memory. Record shorter sittings.") from error


def _check_layout(file: h5py.File, file_bytes: int) -> None:
    """Refuse, before reading any rows, what would read other files or fill the memory."""
    for key in (*layout.COLUMNS, "addresses"):
        link = file.get(key, getlink=True)
        if link is None:
            raise ValueError(f"it has no {key}")
        dataset = file[key] if isinstance(link, h5py.HardLink) else None
        if not isinstance(dataset, h5py.Dataset) or dataset.is_virtual or dataset.external:
            raise ValueError(f"{key} links to data kept elsewhere")
        widest = {"ram": (MAX_ROWS, RAM_SIZE), "buttons": (MAX_ROWS, MAX_PADS), "addresses": (RAM_SIZE,)}
        limits = widest.get(key, (MAX_ROWS,))
        if dataset.dtype.kind not in "bui" or dataset.ndim != len(limits) or 0 in dataset.shape[1:]:
            raise ValueError(f"{key} has the wrong type or shape")
        if any(size > limit for size, limit in zip(dataset.shape, limits, strict=True)):
            raise ValueError(f"{key} has the shape {dataset.shape}, over the limit of {limits}")
        chunk_bytes = np.prod(dataset.chunks or 0, dtype=float) * dataset.dtype.itemsize
        if dataset.nbytes > file_bytes * MAX_COMPRESSION or chunk_bytes > MAX_CHUNK_BYTES:
            raise ValueError(f"{key} claims more data than the file can hold")


def _episodes(columns: layout.Columns, addresses: Ints) -> list[Episode]:
    ram = columns["ram"]
    if len(addresses) != ram.shape[1] or addresses.min() < 0 or addresses.max() >= RAM_SIZE:
        raise ValueError("its addresses do not fit its RAM")
    if not np.array_equal(addresses, np.arange(RAM_SIZE)):
        ram = np.zeros((len(ram), RAM_SIZE), np.uint8)
        ram[:, addresses] = columns["ram"]
    edges = [0, *np.flatnonzero(np.diff(columns["episode"])) + 1, len(ram)]
    spans = [slice(start, end) for start, end in itertools.pairwise(edges) if end > start]
    return [Episode(ram[s], columns["buttons"][s], columns["frame"][s], columns["in_play"][s]) for s in spans]


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
