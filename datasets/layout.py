"""How a recording is laid out in HDF5. docs/recordings.md describes it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from filelock import BaseFileLock, FileLock
from numpy.typing import NDArray

FORMAT_VERSION = 1
SUFFIX = ".h5"
COLUMNS = {"ram": np.uint8, "buttons": np.uint16, "frame": np.int64, "episode": np.int32, "in_play": np.bool_}
# Half a second. A compressed chunk that is flushed unfinished is stored again later, so write whole ones.
CHUNK_ROWS = 32
SMALL_CHUNK_ROWS = 1024
LIBRARY_VERSION = "v110"  # the first with SWMR

Columns = Mapping[str, NDArray[Any]]


def write_file(path: Path, attributes: Mapping[str, Any], addresses: NDArray[Any], columns: Columns) -> None:
    """Make a recording that can be appended to. It appears at `path` whole or not at all."""
    draft = path.with_name(path.name + ".part")
    try:
        with h5py.File(draft, "w", libver=(LIBRARY_VERSION, LIBRARY_VERSION)) as file:
            file.attrs.update(attributes)
            file["addresses"] = addresses
            for key, rows in columns.items():
                file.create_dataset(
                    key,
                    data=rows,
                    maxshape=(None, *rows.shape[1:]),
                    chunks=(CHUNK_ROWS if key == "ram" else SMALL_CHUNK_ROWS, *rows.shape[1:]),
                    compression="gzip" if key == "ram" else None,
                )
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def writing_lock(path: Path) -> BaseFileLock:
    """Held by whoever writes `path`. The system frees it when that process dies, which HDF5's own mark does not."""
    return FileLock(path.with_name(path.name + ".lock"), timeout=0, thread_local=False)


def release(lock: BaseFileLock) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
