"""Finding and starting FCEUX."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from padmimic import settings
from padmimic.datasets.fm2 import Movie, format_fm2
from padmimic.errors import PadmimicError
from padmimic.games.rom import Rom

SCRIPT = Path(__file__).resolve().parents[1] / "lua" / "padmimic.lua"
NAMES = ("fceux", "fceux64", "qfceux")
USUAL_FOLDERS = (
    "/usr/games",
    "/usr/local/games",
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/Applications/fceux.app/Contents/MacOS",
    "~/Applications/fceux.app/Contents/MacOS",
    "C:/Program Files/FCEUX",
    "C:/Program Files (x86)/FCEUX",
    "C:/FCEUX",
    "~/scoop/apps/fceux/current",
)
NO_SCREEN = {"QT_QPA_PLATFORM": "offscreen", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}


def find_fceux(executable: Path | None = None) -> Path:
    """The program given, or else the one last given, or one on PATH or in a usual place."""
    if executable is not None:
        if not (found := shutil.which(Path(executable).expanduser().absolute()) or shutil.which(executable)):
            raise PadmimicError(f"There is no program at {executable}. Give FCEUX's path with --emulator-path.")
        return Path(found).absolute()
    folders = os.pathsep.join(
        [os.environ.get("PATH", ""), *filter(os.path.isdir, map(os.path.expanduser, USUAL_FOLDERS))]
    )
    for name in (settings.known_emulator("fceux"), *NAMES):
        if name and (found := shutil.which(name, path=folders)):
            return Path(found).absolute()
    raise PadmimicError(
        "FCEUX was not found. Install it (on Debian and Ubuntu: sudo apt-get install fceux lua-socket), "
        "or give its path with --emulator-path."
    )


class Fceux:
    """A running FCEUX. With a window it has the person's own settings; headless, it has none of them."""

    def __init__(
        self,
        executable: Path,
        rom: Rom,
        headless: bool,
        variables: Mapping[str, str],
        movie: Movie | None = None,
        script: Path = SCRIPT,
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="padmimic-", ignore_cleanup_errors=True)
        folder = Path(self._folder.name)
        self._log = folder / "output.txt"
        environment = {**os.environ, **variables}
        if sys.platform == "win32" and not executable.name.lower().startswith("q"):
            script_flag, movie_flag, isolation = "-lua", "-playmovie", ["-cfg", str(folder / "fceux.cfg")]
        else:  # With no screen, the default OpenGL driver crashes.
            script_flag, movie_flag, isolation = "--loadlua", "--playmov", ["--videoDriver", "1", "--sound", "0"]
        command = [str(executable), script_flag, str(script)]
        if headless:
            command += isolation
            environment |= {**NO_SCREEN, "FCEUX_CONFIG_DIR": str(folder)}
        elif sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & environment.keys():
            raise PadmimicError("There is no screen for FCEUX's window (DISPLAY is not set). Add --headless.")
        if movie is not None:  # FCEUX gets a clean copy, since odd files crash it
            (folder / "movie.fm2").write_bytes(format_fm2(movie))
            command += [movie_flag, str(folder / "movie.fm2")]
        with self._log.open("wb") as output:
            self.process = subprocess.Popen(
                [*command, str(_image_path(rom, folder))],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl+C is meant for padmimic
            )

    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def explain(self, event: str) -> str:
        """The script's own complaint, or else `event` with FCEUX's last words."""
        if complaint := re.search("^padmimic: (.*)", self.output(), re.MULTILINE):
            return complaint[1]
        last_line = self.output().strip().rpartition("\n")[2][:200] or "nothing"
        return f"FCEUX {event}. It last printed: {last_line}. Check that it can play this ROM and run Lua scripts."

    def close(self, kill: bool = True) -> None:
        if kill:
            self.process.kill()  # it ignores SIGTERM
            self.process.wait()
        self._folder.cleanup()


def _image_path(rom: Rom, folder: Path) -> Path:
    """Unpack a zip ourselves: FCEUX may stop to ask which of its files to load."""
    if rom.path.suffix.lower() != ".zip":
        return rom.path
    header = bytearray(rom.header)
    header[6] &= ~4  # a Rom keeps no trainer
    path = folder / f"{rom.path.stem}.nes"
    path.write_bytes(header + rom.program + rom.tiles)
    return path
