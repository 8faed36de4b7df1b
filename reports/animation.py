"""A run as an animated picture."""

from pathlib import Path

from PIL import Image

from padmimic.console.console import Console
from padmimic.games.rom import Rom
from padmimic.interfaces import FRAMES_PER_SECOND, Game
from padmimic.learner.runs import Rules, Run, replay

FRAMES_PER_PICTURE = 3  # an odd number, so that what flickers still shows
SHOWN_LINES = slice(8, 232)  # a television hides the rest


def save_animation(rom: Rom, game: Game, run: Run, rules: Rules, path: Path, seconds: float) -> None:
    """A GIF of the first `seconds` of a run that was played on the built-in console."""
    console = Console(rom)
    pictures: list[Image.Image] = []
    for frame, ram in enumerate(replay(console, game, run, rules)):
        if frame % FRAMES_PER_PICTURE == 0 and (pictures or game.in_play(ram[None])[0]):
            pictures.append(Image.fromarray(console.draw()[SHOWN_LINES]).quantize(method=Image.Quantize.MAXCOVERAGE))
        if len(pictures) * FRAMES_PER_PICTURE >= seconds * FRAMES_PER_SECOND:
            break
    duration = 1000 * FRAMES_PER_PICTURE // FRAMES_PER_SECOND
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=duration, loop=0)
