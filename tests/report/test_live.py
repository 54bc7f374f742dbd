"""Progress, as a terminal and as a log show it."""

import io

from rich.console import Console

from sparktopics.progress import Round
from sparktopics.report.live import showing_progress


def test_log_lines_cannot_steer_the_terminal():
    output = io.StringIO()
    with showing_progress(Console(file=output), 1) as progress:
        progress.warn("the terms \x1b]0;x\x07 [red]")
    assert output.getvalue().endswith(r"the terms \x1b]0;x\x07 [red]" + "\n")


def test_a_terminal_gets_a_bar_in_place_of_log_lines():
    console = Console(file=io.StringIO(), force_terminal=True, force_interactive=True, _environ={})
    with showing_progress(console, stages=2) as progress, progress.stage("train"):
        progress.finished_round(Round(3, 100, 1234.5, 0.1))
    shown = console.file.getvalue()
    assert "round 3, perplexity 1234" in shown
    assert "━" in shown
    assert "INFO" not in shown
