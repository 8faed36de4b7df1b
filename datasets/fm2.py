"""FCEUX's movie format, FM2: https://fceux.com/web/FM2.html"""

import base64
import codecs
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from padmimic.errors import PadmimicError
from padmimic.games.rom import Rom
from padmimic.interfaces import Buttons

MAX_MOVIE_BYTES = 32 << 20  # over six hours of two pads
RESET, POWER = 1, 2
LETTERS = "RLDUTSBA"  # bit 7 down to bit 0
# The header's numbers that change how a movie plays, with their defaults.
SETTINGS = {"palFlag": 0, "NewPPU": 0, "RAMInitOption": 0, "RAMInitSeed": 0, "port0": 1, "port1": 1}
UNSUPPORTED = {
    "savestate": "starts from a saved state",
    "saveram": "starts from a saved game",
    "fourscore": "uses four pads",
    "port2": "uses an expansion device",
    "FDS": "is for the Disk System",
}


@dataclass(frozen=True, eq=False)
class Movie:
    """Input from power-on. Row t is applied in frame t."""

    rom_md5: str
    buttons: Buttons  # (N, 2)
    commands: NDArray[np.uint8]  # (N,) RESET and POWER, acted on before the frame
    settings: Mapping[str, int]

    def require_rom(self, rom: Rom) -> None:
        if rom.md5 != self.rom_md5:
            raise PadmimicError(
                f"The movie is for the ROM with MD5 {self.rom_md5}, but {rom.path.name} has {rom.md5} "
                "(both without the header). Give the ROM that it was made with."
            )


def read_fm2(path: Path) -> Movie:
    if not path.is_file():
        raise PadmimicError(f"There is no movie at {path}. Give the path of an .fm2 file.")
    with path.open("rb") as file:
        data = file.read(MAX_MOVIE_BYTES + 1)
    try:
        return parse_fm2(data)
    except ValueError as error:
        raise PadmimicError(
            f"{path} cannot be played: {error}. Give an FM2 movie of one or two pads, from power-on."
        ) from error


def parse_fm2(data: bytes) -> Movie:
    """Raises ValueError, with the reason, for anything that cannot be played."""
    if len(data) > MAX_MOVIE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_MOVIE_BYTES >> 20} MB")
    head, bar, log = data.removeprefix(codecs.BOM_UTF8).partition(b"\n|")
    header = dict(re.findall(r"^(\w+)[ \t]+(\S+)", head.decode("latin-1"), re.MULTILINE))
    if header.get("version") != "3":
        raise ValueError("it has no FM2 header")
    for key, reason in UNSUPPORTED.items():
        if header.get(key, "0") != "0":
            raise ValueError(f"it {reason}")
    settings = {key: _number(header, key, default) for key, default in SETTINGS.items()}
    ports = [settings["port0"], settings["port1"]]
    if not set(ports) <= {0, 1}:
        raise ValueError("it uses a light gun")
    if _number(header, "binary", 0):
        width = 1 + sum(ports)
        packed = np.frombuffer(log, np.uint8, len(log) // width * width).reshape(-1, width)
        rows = np.zeros((len(packed), 3), np.uint8)
        rows[:, np.flatnonzero([1, *ports])] = packed
    else:
        rows = _text_rows(bar[1:] + log, ports)
    if (length := _number(header, "length", -1)) >= 0:
        rows = rows[:length]
    if not len(rows):
        raise ValueError("it has no frames")
    return Movie(_rom_md5(header), rows[:, 1:].astype(np.uint16), rows[:, 0] & np.uint8(RESET | POWER), settings)


def format_fm2(movie: Movie, author: str = "") -> bytes:
    header = {
        "version": 3,
        "emuVersion": 20605,
        "comment author": " ".join(author.split()),
        "romFilename": "game",
        "romChecksum": "base64:" + base64.b64encode(bytes.fromhex(movie.rom_md5)).decode(),
        "guid": str(uuid.uuid4()).upper(),
        "fourscore": 0,
        "port2": 0,
        **movie.settings,
    }
    pads = ["".join(c if mask << i & 0x80 else "." for i, c in enumerate(LETTERS)) for mask in range(256)]
    first, second = (pads if movie.settings[port] else [""] * 256 for port in ("port0", "port1"))
    lines = [f"{key} {value}" for key, value in header.items()]
    rows = zip(movie.commands.tolist(), movie.buttons.tolist(), strict=True)
    lines += [f"|{command}|{first[one]}|{second[two]}||" for command, (one, two) in rows]
    return "\n".join([*lines, ""]).encode()


def write_fm2(path: Path, rom_md5: str, buttons: Buttons, author: str) -> None:
    """Save `buttons`, shape (frames, 2 pads), as a movie from power-on."""
    path.write_bytes(format_fm2(Movie(rom_md5, buttons, np.zeros(len(buttons), np.uint8), SETTINGS), author))


def _number(header: Mapping[str, str], key: str, default: int) -> int:
    if not re.fullmatch("-?[0-9]{1,10}", text := header.get(key, str(default))):
        raise ValueError(f"its {key} is not a number")
    return int(text)


def _rom_md5(header: Mapping[str, str]) -> str:
    checksum = header.get("romChecksum", "")
    if re.fullmatch("base64:[A-Za-z0-9+/]{22}==", checksum):
        return base64.b64decode(checksum.removeprefix("base64:")).hex()
    if re.fullmatch("0x[0-9A-Fa-f]{32}", checksum):
        return checksum[2:].lower()
    raise ValueError("it does not name its ROM in a romChecksum")


def _text_rows(log: bytes, ports: list[int]) -> NDArray[np.uint8]:
    """(frames, 3): the commands and both pads."""
    pattern = re.compile(rb"\|([0-9]{1,3})\|" + b"".join(rb"([^|]{8})\|" if port else rb"()[^|]*\|" for port in ports))
    lines = [line for line in log.splitlines() if line.startswith(b"|")]
    rows = {}
    for line in dict.fromkeys(lines):  # few of them differ
        if not (match := pattern.match(line)):
            raise ValueError(f"the line of frame {lines.index(line):,} is damaged")
        masks = (sum(0x80 >> i for i, c in enumerate(pad) if c not in b". ") for pad in match.groups()[1:])
        rows[line] = bytes((int(match[1]) & 0xFF, *masks))
    return np.frombuffer(b"".join(map(rows.__getitem__, lines)), np.uint8).reshape(-1, 3)
