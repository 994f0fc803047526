"""Runs Plimsoll as cron would: each pass is a new process, timed from its start to its exit.

Passes are live and have default flags unless a workload says otherwise. CPU is user plus system
time. Peak memory is the resident set as /usr/bin/time reports it, since a child of this process
would inherit Python's own peak.
"""
import http.client
import resource
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.control_plane import BenchError
from bench.process import free_address, status_kib
from bench.sample import Sample


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Loop:
    """A running `plimsoll run`."""
    process: subprocess.Popen[bytes]
    address: str
    count_passes: Callable[[], int]

    def await_passes(self, count: int) -> None:
        while self.count_passes() < count:
            if self.process.poll() is not None:
                raise BenchError(f"the loop exited with {self.process.returncode}")
            time.sleep(0.05)

    def scrape(self) -> None:
        with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            connection.request("GET", "/metrics")
            connection.getresponse().read()

    def resident_bytes(self) -> int:
        return 1024 * status_kib(self.process.pid, "VmRSS")

    def peak_mib(self) -> float:
        return status_kib(self.process.pid, "VmHWM") / 1024


class Plimsoll:
    def __init__(self, program: Path, kubeconfig: Path, folder: Path) -> None:
        self._database = folder / "plimsoll.db"
        self._peak_file = folder / "peak-kib"
        self._program = str(program)
        self._flags = ["--quiet", f"--kubeconfig={kubeconfig}", f"--db={self._database}"]

    def forget(self) -> None:
        """The next pass starts with no database."""
        for path in self._database.parent.glob(f"{self._database.name}*"):
            path.unlink()

    def run_pass(self, *flags: str) -> Sample:
        command = ["/usr/bin/time", "-f", "%M", "-o", str(self._peak_file), self._program,
                   "reconcile", *self._flags, *flags]
        cpu_before, start = _children_cpu_seconds(), time.perf_counter()
        result = subprocess.run(command, capture_output=True, text=True)
        seconds, cpu_seconds = time.perf_counter() - start, _children_cpu_seconds() - cpu_before
        if result.returncode != 0:
            raise BenchError(f"a pass exited with {result.returncode}: {result.stderr.strip()}")
        return Sample(seconds, cpu_seconds, int(self._peak_file.read_text()) / 1024,
                      remark=self._how_pods_were_read())

    @contextmanager
    def looping(self, *flags: str) -> Iterator[Loop]:
        """Returns after the first pass of the loop. A pass from cron makes the file before it."""
        self.run_pass()
        address, before = free_address(), self._last_good_run()
        with subprocess.Popen([self._program, "run", f"--address={address}", *self._flags,
                               *flags]) as process:
            try:
                loop = Loop(process, address, lambda: self._last_good_run() - before)
                loop.await_passes(1)
                yield loop
            finally:
                process.terminate()

    def decisions(self) -> int:
        return int(self._value("SELECT count(*) FROM decisions"))

    def unneeded_nodes(self) -> int:
        return int(self._value("SELECT count(*) FROM idle_nodes"))

    def pods_without_a_node(self) -> int:
        """Pending pods for which the last pass neither found room nor ordered any."""
        return int(self._value("""SELECT count(DISTINCT pod) FROM pod_verdicts
                                  WHERE last_run IS NULL
                                    AND verdict NOT IN ('scale-up', 'fits')"""))

    def bytes_used(self) -> int:
        return int(self._value("""SELECT (page_count - freelist_count) * page_size
                                  FROM pragma_page_count, pragma_freelist_count,
                                       pragma_page_size"""))

    def _last_good_run(self) -> int:
        return int(self._value("""SELECT run_id FROM runs WHERE status = 'ok'
                                  ORDER BY run_id DESC LIMIT 1"""))

    def _how_pods_were_read(self) -> str:
        method = self._value("""SELECT method FROM readings
                                WHERE run_id = (SELECT run_id FROM latest_pass) AND kind = 'Pod'""")
        return f"pods read by {method}"

    def _value(self, query: str) -> Any:
        with closing(sqlite3.connect(f"{self._database.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query).fetchone()[0]
