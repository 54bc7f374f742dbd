import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import psutil
import pytest

SIGNALS = [signal.SIGINT, signal.SIGTERM]


class Ending(NamedTuple):
    exit_code: int
    survivors: list[psutil.Process]


def interrupt_when_java_starts(run, sent):
    with run:
        children = []
        while not children:
            assert run.poll() is None
            time.sleep(0.01)
            children = [each for each in run.children() if each.name() in ("bash", "java")]
        os.kill(run.pid, sent)
        exit_code = run.wait()
    _, survivors = psutil.wait_procs(children, timeout=10)
    for process in survivors:
        process.kill()
    return Ending(exit_code, survivors)


@pytest.fixture(scope="module")
def endings(spark, themed_file, tmp_path_factory):
    """By signal, how an interrupted run ended. The runs go side by side; `spark` has compiled their kernels."""

    def start():
        command = [sys.executable, "-m", "sparktopics", "index", themed_file]
        return psutil.Popen(
            [*command, "--library", tmp_path_factory.mktemp("interrupted") / "lib"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    runs = [start() for _ in SIGNALS]
    with ThreadPoolExecutor(len(SIGNALS)) as pool:
        return dict(zip(SIGNALS, pool.map(interrupt_when_java_starts, runs, SIGNALS), strict=True))


@pytest.mark.parametrize("sent", SIGNALS)
def test_an_interruption_while_the_jvm_starts_leaves_no_process(endings, sent):
    assert endings[sent].exit_code == 130
    assert endings[sent].survivors == []
