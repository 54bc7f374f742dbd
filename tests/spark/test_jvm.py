import os
import signal
import subprocess
import sys
import time

import psutil
import pytest


def wait_for_java(run):
    """The children of `run` that are the JVM or the script that becomes it, as soon as there are any."""
    while True:
        children = [each for each in run.children() if each.name() in ("bash", "java")]
        if children:
            return children
        assert run.poll() is None
        time.sleep(0.01)


@pytest.mark.usefixtures("spark")  # which has compiled the kernels
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_while_the_jvm_starts_leaves_no_process(themed_file, tmp_path, sent):
    command = [sys.executable, "-m", "sparktopics", "index", themed_file, "--library", tmp_path / "lib"]
    with psutil.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        children = wait_for_java(run)
        os.kill(run.pid, sent)
        assert run.wait() == 130
    _, survivors = psutil.wait_procs(children, timeout=10)
    for process in survivors:
        process.kill()
    assert survivors == []
