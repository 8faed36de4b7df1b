"""The link together with the emulator at its other end, started by us or by the person."""

import contextlib
import logging
import secrets
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from padmimic import settings
from padmimic.bridge import wire
from padmimic.bridge.fceux import SCRIPT, Fceux, find_fceux
from padmimic.bridge.link import DEFAULT_PORT, Link
from padmimic.datasets.fm2 import Movie
from padmimic.errors import PadmimicError
from padmimic.games.rom import Rom

START_SECONDS = 60
QUIT_SECONDS = 3
DRAIN_SECONDS = 0.25

log = logging.getLogger(__name__)


class Connection:
    """Starts FCEUX on `rom`, or waits for the person's own if there is none. Port 0 is any free one."""

    def __init__(
        self,
        rom: Rom | None,
        headless: bool = False,
        port: int | None = None,
        executable: Path | None = None,
        movie: Movie | None = None,
    ) -> None:
        if rom is None and headless:
            raise PadmimicError("--headless starts an emulator, so it needs a game. Give a ROM's path, or outpost.")
        self._headless = headless
        self._executable = None if rom is None else find_fceux(executable)
        self._remembers_executable = rom is not None and executable is not None
        self._greeted = False
        self._fceux: Fceux | None = None
        token = "" if rom is None else secrets.token_hex(8)
        self._link = Link((0 if headless else DEFAULT_PORT) if port is None else port, token)
        self._deadline = time.monotonic() + START_SECONDS
        self.send = self._link.send
        if rom is None or self._executable is None:
            setting = "" if self._link.port == DEFAULT_PORT else f", started with PADMIMIC_PORT={self._link.port} set"
            log.info(f"Waiting for FCEUX{setting}. Open your game, then File > Load Lua Script, and run:\n{SCRIPT}")
            return
        variables = {"PADMIMIC_PORT": self._link.port, "PADMIMIC_TOKEN": token, "PADMIMIC_HEADLESS": int(headless)}
        try:
            self._fceux = Fceux(self._executable, rom, headless, {k: str(v) for k, v in variables.items()}, movie)
        except BaseException:
            self._link.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._fceux is not None:  # A window that got going stays, with the person's game in it.
            self._fceux.close(kill=self._headless or not self._greeted)
        self._link.close()

    def quit(self) -> None:
        """Close the emulator's window, if we opened it."""
        if self._fceux is not None and not self._headless:
            self.send(wire.QUIT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._fceux.process.wait(QUIT_SECONDS)
            self._fceux.close()

    def messages(self, stop: threading.Event | None = None) -> Iterator[wire.Hello | wire.Frame | None]:
        """Each message, and None for each tick without one, until `stop` is set or the window we opened is closed."""
        while not (stop and stop.is_set()):
            was_connected = self._link.connected
            message = self._link.receive()
            if isinstance(message, wire.Hello):
                self._welcome()
            yield message
            if message is None and not self._link.connected:
                if self._has_ended():
                    return
                if was_connected and self._fceux is None:
                    log.info("The emulator has gone. Waiting for it to come back; Ctrl+C ends.")
        deadline = time.monotonic() + DRAIN_SECONDS
        while time.monotonic() < deadline and isinstance(row := self._link.receive(), wire.Frame):
            if not row.awaits_plan:  # play that was already on its way
                yield row

    def _welcome(self) -> None:
        if self._fceux is None:
            log.info("The emulator is connected.")
        elif self._remembers_executable and self._executable is not None:
            settings.remember_emulator("fceux", self._executable)
        self._greeted = True

    def _has_ended(self) -> bool:
        if self._fceux is None:
            return False
        status = self._fceux.process.poll()
        if status is None:
            if not self._greeted and time.monotonic() > self._deadline:
                raise PadmimicError(self._fceux.explain(f"did not connect within {START_SECONDS} s"))
            return False
        if not self._greeted:
            raise PadmimicError(self._fceux.explain(f"ended with status {status} before it connected"))
        if self._headless:
            raise PadmimicError(f"FCEUX ended unasked, with status {status}. Run the command again.")
        return True
