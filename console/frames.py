"""A frame's events in order, and the compiled entry point."""

from padmimic.compiling import inlined, kernel
from padmimic.console import video
from padmimic.console.cpu import NMI_VECTOR, interrupt, run_cpu
from padmimic.console.idle import STIRRING, loop_signature, skip_passes
from padmimic.console.state import Bytes, Nes, States
from padmimic.interfaces import Buttons, Ints

INTERRUPT_CYCLES = 7
VBLANK, PICTURE, SPRITE_ZERO, FRAME_END = range(4)


@inlined
def _run_until(nes: Nes, rom: Bytes, deadline: int) -> None:
    last_signature = last_clock = -1
    while nes.clock < deadline and not nes.jammed:
        if nes.nmi_pending:
            nes.nmi_pending = 0
            nes.pc = interrupt(nes, rom, nes.pc, nes.flags, NMI_VECTOR)
            nes.clock += INTERRUPT_CYCLES
        nes.until, nes.loop = deadline, 0
        run_cpu(nes, rom)
        if nes.loop:
            signature = loop_signature(nes)
            if signature == last_signature and nes.clock - last_clock == nes.loop & ~STIRRING:
                skip_passes(nes, rom, deadline)
            last_signature, last_clock = signature, nes.clock


@inlined
def _run_frame(nes: Nes, rom: Bytes) -> None:
    deadline = video.VBLANK_START
    for event in range(FRAME_END + 1):  # a loop, so that the processor is compiled in only once
        _run_until(nes, rom, deadline)
        if event == VBLANK:
            nes.status |= video.IN_VBLANK
            nes.nmi_pending = nes.control & video.NMI_ENABLED
            deadline = video.PICTURE_START
        elif event == PICTURE:
            nes.status = 0
            video.note_view(nes, nes.top, 0)
            video.note_view(nes, nes.split, video.LINES)
            deadline = video.sprite_zero_clock(nes, rom)
        elif event == SPRITE_ZERO and deadline < video.FRAME_CYCLES:
            nes.status |= video.SPRITE_ZERO_HIT
            deadline = video.FRAME_CYCLES
    nes.clock -= video.FRAME_CYCLES - (nes.frame & 1)  # a frame is 29,780.5 cycles long
    nes.frame += 1


@kernel
def run_frames(states: States, rom: Bytes, buttons: Buttons, indices: Ints) -> None:
    """Run the consoles at `indices` through their buttons, shape (consoles, frames, 2)."""
    for index in indices:
        nes = states[index]
        for frame in range(buttons.shape[1]):
            nes.pads[0], nes.pads[1] = buttons[index, frame, 0] & 0xFF, buttons[index, frame, 1] & 0xFF
            _run_frame(nes, rom)
