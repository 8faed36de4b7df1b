"""An unbroken stretch of play."""

from dataclasses import dataclass

from padmimic.interfaces import RAM_SIZE, Buttons, Flags, Ints, Ram


@dataclass(frozen=True, eq=False)
class Episode:
    """Row t holds the RAM before frame t and the buttons applied in it. Each row follows from the one before."""

    ram: Ram  # (N, RAM_SIZE), zero at addresses that were not recorded
    buttons: Buttons  # (N, pads)
    frame: Ints  # (N,) the emulator's frame counter
    in_play: Flags  # (N,) player 1 is in control

    def __post_init__(self) -> None:
        rows = len(self.ram)
        shapes = (self.ram.shape, self.buttons.shape[:-1], self.frame.shape, self.in_play.shape)
        if shapes != ((rows, RAM_SIZE), (rows,), (rows,), (rows,)):
            raise ValueError(
                f"An episode needs ram (N, {RAM_SIZE}), buttons (N, pads), frame (N,) and in_play (N,), "
                f"not {self.ram.shape}, {self.buttons.shape}, {self.frame.shape} and {self.in_play.shape}."
            )

    def __len__(self) -> int:
        return len(self.ram)
