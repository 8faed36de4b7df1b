"""Builds the built-in cartridges with cc65: `python -m padmimic.cartridges.build`."""

import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from padmimic.cartridges.assets import write_assets
from padmimic.errors import PadmimicError
from padmimic.games.rom import BUILT_IN, CARTRIDGES

COMMON = CARTRIDGES / "common"
VARIABLE = re.compile(r"^(u8|s8|u16|pointer) (\w+)(?:, (\d+))?", re.MULTILINE)
LABEL = re.compile(r"^al (\w+) \._(\w+)$", re.MULTILINE)


@dataclass(frozen=True)
class Build:
    image: bytes
    labels: dict[str, int]  # addresses, by their names in C


def build(name: str) -> Build:
    if shutil.which("cc65") is None:
        raise PadmimicError("Building a cartridge needs cc65. On Debian or Ubuntu: sudo apt-get install cc65")
    cartridge = CARTRIDGES / name
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        write_assets(cartridge, out)
        _write_declarations([COMMON / "ram.s", cartridge / "ram.s"], out)
        includes = [argument for path in (COMMON, cartridge, out) for argument in ("-I", path)]
        sources = [source for path in (COMMON, cartridge, out) for source in sorted(path.glob("*.[cs]"))]
        objects = [f"{number}.o" for number in range(len(sources))]
        for source, target in zip(sources, objects, strict=True):
            if source.suffix == ".c":
                _run(out, "cc65", "-t", "none", "-Oirs", "--static-locals", *includes, "-o", "compiled.s", source)
            _run(out, "ca65", *includes, "-o", target, "compiled.s" if source.suffix == ".c" else source)
        _run(out, "ld65", "-C", COMMON / "nrom.cfg", "-Ln", "labels", "-o", "image", *objects, "none.lib")
        labels = {label: int(address, 16) for address, label in LABEL.findall((out / "labels").read_text())}
        return Build((out / "image").read_bytes(), labels)


def _write_declarations(ram_files: list[Path], out: Path) -> None:
    """Tells C and assembly about the variables, so that each is declared only once."""
    c, assembly = [], []
    for kind, name, count in VARIABLE.findall("\n".join(path.read_text() for path in ram_files)):
        c.append(f"extern {kind} {name}[{count}];" if count else f'extern {kind} {name};\n#pragma zpsym("{name}")')
        assembly.append(f".import _{name}" if count else f".importzp _{name}")
    (out / "ram.h").write_text("\n".join(c) + "\n")
    (out / "ram.inc").write_text("\n".join(assembly) + "\n")


def _run(folder: Path, *command: str | Path) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise PadmimicError(f"{command[0]} failed:\n{result.stderr}")


def main() -> None:
    try:
        for name, path in BUILT_IN.items():
            path.write_bytes(build(name).image)
            print(f"Built {path}")
    except PadmimicError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
