"""A Spark standalone cluster on loopback: a master and two workers of one core, each a process of its own."""

import os
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from standalone import shared_kernels
from standalone.packing import CHECKOUT, Installation

_LOOPBACK = "127.0.0.1"
#: Spark runs a speculative copy of a task only on another host, so each worker has its own name for this machine.
_WORKER_HOSTS = {"worker-1": _LOOPBACK, "worker-2": "localhost"}
#: These JVMs are too short-lived to repay an optimising compiler, a concurrent collector or the verifying of classes.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"


class Cluster(NamedTuple):
    """A running cluster. Jobs run in `folder`, which also holds the daemons' logs and the workers' files."""

    url: str
    workers: list[psutil.Popen]
    installation: Installation
    folder: Path

    @contextmanager
    def submit(
        self, job: str, *arguments: str, settings: Mapping[str, object], ships_environment: bool = True
    ) -> Iterator[psutil.Popen]:
        """Start a job with spark-submit, and kill it if it outlasts the block.

        Args:
            job: The name of a file in jobs/.
            arguments: The job's own arguments.
            settings: Spark settings, which override those here and in conf/spark.properties.
            ships_environment: Whether the executors get the packed environment.

        Yields:
            The process. Everything that it prints comes on its `stdout`.
        """
        installation = self.installation
        defaults = {
            "spark.pyspark.driver.python": installation.python,
            "spark.pyspark.python": "./environment/bin/python",
            "spark.driver.host": _LOOPBACK,
            "spark.driver.extraJavaOptions": QUICK_JAVA,
            "spark.ui.enabled": "false",
            "spark.executor.cores": 1,
            "spark.executor.memory": "1g",
            "spark.executor.extraJavaOptions": QUICK_JAVA,
        }
        command: list[object] = [installation.spark_home / "bin/spark-submit", "--master", self.url]
        command += ["--properties-file", CHECKOUT / "conf/spark.properties"]
        if ships_environment:
            command += ["--archives", f"{installation.archive}#environment"]
        for name, value in {**defaults, **settings}.items():
            command += ["--conf", f"{name}={value}"]
        command += [installation.jobs / job, *arguments]
        variables = _variables(installation) | shared_kernels.variables() | {"HOME": str(self.folder)}
        with _process(command, self.folder, variables, subprocess.PIPE) as process:
            yield process

    def kill_an_executor(self) -> None:
        """Kill the first worker's executor and its Python processes. The worker then starts another."""
        # The worker's start script may have left a child too, which has ended.
        (executor,) = (
            child
            for child in self.workers[0].children()
            if child.status() != psutil.STATUS_ZOMBIE and "ExecutorBackend" in " ".join(child.cmdline())
        )
        _kill_with_descendants(executor)

    def count_overtaken_tasks(self) -> int:
        """Return how often the executors' logs say that a task was stopped because a copy of it finished first."""
        logs = self.folder.glob("worker-*/app-*/*/stderr")
        return sum(log.read_bytes().count(b"another attempt succeeded") for log in logs)


@contextmanager
def running_cluster(installation: Installation, folder: Path) -> Iterator[Cluster]:
    """Start the daemons, and kill them after the block. A job may be submitted at once, as Spark waits for them."""
    with socket.create_server((_LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    url = f"spark://{_LOOPBACK}:{port}"
    with ExitStack() as scope:

        def start_daemon(java_class: str, name: str, host: str, *arguments: object) -> psutil.Popen:
            command = [installation.spark_home / "bin/spark-class", f"org.apache.spark.deploy.{java_class}"]
            options = ["--host", host, "--webui-port", 0, *arguments]
            log = scope.enter_context((folder / f"{name}.log").open("w"))
            return scope.enter_context(_process([*command, *options], folder, _variables(installation), log))

        start_daemon("master.Master", "master", _LOOPBACK, "--port", port)
        workers = [
            start_daemon("worker.Worker", name, host, "--cores", 1, "--memory", "2g", "--work-dir", folder / name, url)
            for name, host in _WORKER_HOSTS.items()
        ]
        yield Cluster(url, workers, installation, folder)


def _variables(installation: Installation) -> dict[str, str]:
    """Return environment variables in which nothing leads to the checkout, and nobody can write to the home folder."""
    java = {"JAVA_HOME": os.environ["JAVA_HOME"]} if "JAVA_HOME" in os.environ else {}
    path = [folder for folder in os.get_exec_path() if not Path(folder, "sparktopics").exists()]
    return java | {
        "PATH": os.pathsep.join(path),
        "HOME": os.devnull,
        "SPARK_HOME": str(installation.spark_home),
        "SPARK_LOCAL_IP": _LOOPBACK,
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
        "SPARK_DAEMON_JAVA_OPTS": QUICK_JAVA,
    }


@contextmanager
def _process(
    command: Sequence[object], folder: Path, variables: dict[str, str], output: object
) -> Iterator[psutil.Popen]:
    """Run a command in `folder` for the length of the block."""
    arguments = list(map(str, command))
    with psutil.Popen(
        arguments, cwd=folder, env=variables, stdout=output, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            _kill_with_descendants(process)


def _kill_with_descendants(process: psutil.Process) -> None:
    """Kill a process and all that it started, as when a machine is lost."""
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                member.kill()
