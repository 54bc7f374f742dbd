"""A run in the terminal: a live bar for a person, log lines for anything else."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from sparktopics.progress import Progress, Round, log
from sparktopics.report.terminal import plain


class LiveProgress(Progress):
    def __init__(self, display: bars.Progress, stages: int) -> None:
        super().__init__()
        self._display, self._bar = display, display.add_task("starting", total=stages, detail="")

    def began(self, stage: str) -> None:
        self._display.update(self._bar, description=stage, detail="")

    def ended(self, stage: str) -> None:
        self._display.update(self._bar, completed=len(self.seconds))
        self._display.console.print(f"[green]✓[/] {stage:<11}[dim]{self.seconds[stage]:6.1f} s[/]")

    def finished_round(self, record: Round) -> None:
        fit = "" if record.perplexity is None else f", perplexity {record.perplexity:.0f}"
        # Nobody knows how many rounds there will be, so each fills a share of what is left of the stage.
        done = len(self.seconds) + 1 - 0.9**record.number
        self._display.update(self._bar, completed=done, detail=f"round {record.number}{fit}")


class _ConsoleHandler(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        self._console.print(plain(self.format(record)), soft_wrap=True)


@contextmanager
def reporting(console: Console, stages: int) -> Iterator[Progress]:
    handler, level = _ConsoleHandler(console), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        if console.is_interactive:
            name, detail = bars.TextColumn("{task.description:<11}"), bars.TextColumn("{task.fields[detail]}")
            columns = bars.SpinnerColumn(), name, bars.BarColumn(24), bars.TimeElapsedColumn(), detail
            with bars.Progress(*columns, console=console, transient=True, refresh_per_second=5) as display:
                yield LiveProgress(display, stages)
        else:
            handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
            yield Progress()
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
