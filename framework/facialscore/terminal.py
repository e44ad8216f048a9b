"""Progress bars, on standard error and only where it is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    title = TextColumn("{task.description}", markup=False)
    columns = Progress.get_default_columns()[1:]
    return Progress(title, *columns, console=Console(stderr=True), transient=True)


@contextmanager
def progress(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar, and yield the function that advances it by an amount. Bars may nest."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    display = _display()
    task = display.add_task(title, total=total)
    display.start()
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()
