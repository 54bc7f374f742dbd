"""Showing a run's progress: a live bar in an interactive terminal, and log lines anywhere else."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console
from typing_extensions import override

from sparktopics.progress import Progress, Round, log
from sparktopics.report.terminal import plain

#: The number of rounds is not known beforehand, so each leaves this share of what was left of its stage in the bar.
#: Higher keeps the bar moving in a long training, but leaves a larger jump at the end of a short one.
_SHARE_LEFT_BY_ROUND = 0.9


class LiveProgress(Progress):
    """Shows a run of so many `stages` as one bar in `display`, with a line above it for each finished stage."""

    def __init__(self, display: rich.progress.Progress, stages: int) -> None:
        super().__init__()
        self._display = display
        self._bar = display.add_task("starting", total=stages, detail="")

    @override
    def began(self, stage: str) -> None:
        self._display.update(self._bar, description=stage, detail="")

    @override
    def ended(self, stage: str) -> None:
        self._display.update(self._bar, completed=len(self.seconds))
        self._display.console.print(f"[green]✓[/] {stage:<11}[dim]{self.seconds[stage]:6.1f} s[/]")

    @override
    def finished_round(self, record: Round) -> None:
        fit = "" if record.perplexity is None else f", perplexity {record.perplexity:.0f}"
        stages_done = len(self.seconds) + 1 - _SHARE_LEFT_BY_ROUND**record.number
        self._display.update(self._bar, completed=stages_done, detail=f"round {record.number}{fit}")


class _ConsoleHandler(logging.Handler):
    """Prints log records through a console, so that they appear above its live bar."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    @override
    def emit(self, record: logging.LogRecord) -> None:
        self._console.print(plain(self.format(record)), soft_wrap=True)


@contextmanager
def showing_progress(console: Console, stages: int) -> Iterator[Progress]:
    """Show a run's progress and log messages while the block lasts.

    Args:
        console: Where to show them. An interactive one gets a live bar, and any other gets lines with the time.
        stages: The number of stages in a full run, which is the length of the bar.

    Yields:
        The object that the run reports its progress to.
    """
    handler = _ConsoleHandler(console)
    previous_level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        if console.is_interactive:
            with _bar_display(console) as display:
                yield LiveProgress(display, stages)
        else:
            handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
            yield Progress()
    finally:
        log.removeHandler(handler)
        log.setLevel(previous_level)


def _bar_display(console: Console) -> rich.progress.Progress:
    return rich.progress.Progress(
        rich.progress.SpinnerColumn(),
        rich.progress.TextColumn("{task.description:<11}"),
        rich.progress.BarColumn(bar_width=24),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TextColumn("{task.fields[detail]}"),
        console=console,
        transient=True,
        refresh_per_second=5,
    )
