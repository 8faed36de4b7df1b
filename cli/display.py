"""Showing progress on standard error and results on standard output."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import click

SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """A live bar in a terminal; in a log, a line now and then."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(20), TaskProgressColumn(), TimeElapsedColumn()
    console, said_at = Console(stderr=True), time.monotonic()

    def update(share: float, text: str) -> None:
        nonlocal said_at
        bar.update(task, completed=min(share, 0.999), description=text)
        if not console.is_terminal and time.monotonic() - said_at > SECONDS_BETWEEN_LINES:
            said_at = time.monotonic()
            print(f"{text} ({min(share, 1):.0%})", file=sys.stderr)

    with Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield update


def show(*parts: Any) -> None:
    """Print tables and sentences. A sentence is plain text, whatever brackets a path in it holds."""
    from rich.console import Console

    for part in parts:
        Console(markup=False, highlight=False, emoji=False).print(part, soft_wrap=isinstance(part, str))


def show_json(figures: dict[str, Any]) -> None:
    click.echo(json.dumps(figures, default=str))
