"""Shows a command's progress, and lets Ctrl-C stop it cleanly."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from longline.cli.output import err
from longline.runner.control import STOP_SIGNALS, Progress

INTERRUPTED = 130  # the exit status that shells give to Ctrl-C
LOG_SECONDS = 5.0  # between lines, where there is no terminal to redraw


@contextmanager
def stop_on_signal() -> Iterator[threading.Event]:
    """Yield an event that the first Ctrl-C or SIGTERM sets. A second one interrupts as usual."""
    stop = threading.Event()

    def request_stop(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    previous = {number: signal.signal(number, request_stop) for number in (signal.SIGINT, *STOP_SIGNALS)}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def show_progress() -> Iterator[Callable[[Progress], None]]:
    """Yield a progress callback, which draws a bar on a terminal and prints occasional lines elsewhere."""
    if not err.is_terminal:
        yield _ProgressLines()
        return
    columns = (
        SpinnerColumn("line"),
        BarColumn(20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Bar(*columns, console=err, transient=True) as bar:
        task = bar.add_task("starting", total=None)
        # One more than the total, or the bar would stop whenever the frontier is empty for a moment.
        yield lambda now: bar.update(
            task, description=_describe(now), completed=now.done, total=(now.total or 0) + 1
        )


def _describe(progress: Progress) -> str:
    if progress.total is None:
        return f"{progress.stage}: {progress.done:,}" if progress.done else progress.stage
    kept = "" if progress.kept is None else f", {progress.kept:,} kept"
    unit = " MB" if progress.stage == "downloading" else ""
    return f"{progress.stage}: {progress.done:,} of {progress.total:,}{unit}{kept}"


class _ProgressLines:
    """A progress callback that prints a line every few seconds."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if progress.done and time.monotonic() - self._last >= LOG_SECONDS:
            self._last = time.monotonic()
            err.print(_describe(progress))
