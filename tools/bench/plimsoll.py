"""Runs Plimsoll as cron would: each pass is a new process, timed from its start to its exit.

Passes are live and have default flags unless a workload says otherwise. CPU is user plus system
time. Peak memory is the resident set as /usr/bin/time reports it, since a child of this process
would inherit Python's own peak.
"""
import resource
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from bench.control_plane import BenchError
from bench.sample import Sample


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Plimsoll:
    def __init__(self, program: Path, kubeconfig: Path, folder: Path) -> None:
        self._database = folder / "plimsoll.db"
        self._peak_file = folder / "peak-kib"
        self._command = [str(program), "reconcile", "--quiet", f"--kubeconfig={kubeconfig}",
                         f"--db={self._database}"]

    def forget(self) -> None:
        """The next pass starts with no database."""
        for path in self._database.parent.glob(f"{self._database.name}*"):
            path.unlink()

    def run_pass(self, *flags: str) -> Sample:
        command = ["/usr/bin/time", "-f", "%M", "-o", str(self._peak_file), *self._command, *flags]
        cpu_before, start = _children_cpu_seconds(), time.perf_counter()
        result = subprocess.run(command, capture_output=True, text=True)
        seconds, cpu_seconds = time.perf_counter() - start, _children_cpu_seconds() - cpu_before
        if result.returncode != 0:
            raise BenchError(f"a pass exited with {result.returncode}: {result.stderr.strip()}")
        return Sample(seconds, cpu_seconds, int(self._peak_file.read_text()) / 1024,
                      remark=self._how_pods_were_read())

    def unneeded_nodes(self) -> int:
        return int(self._value("SELECT count(*) FROM idle_nodes"))

    def pods_without_a_node(self) -> int:
        """Pending pods for which the last pass neither found room nor ordered any."""
        return int(self._value("""SELECT count(*) FROM pod_verdicts WHERE last_run IS NULL
                                  AND verdict NOT IN ('scale-up', 'fits')"""))

    def bytes_used(self) -> int:
        return int(self._value("""SELECT (page_count - freelist_count) * page_size
                                  FROM pragma_page_count, pragma_freelist_count,
                                       pragma_page_size"""))

    def _how_pods_were_read(self) -> str:
        method = self._value("""SELECT method FROM readings
                                WHERE run_id = (SELECT run_id FROM latest_pass) AND kind = 'Pod'""")
        return f"pods read by {method}"

    def _value(self, query: str) -> Any:
        with closing(sqlite3.connect(f"{self._database.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query).fetchone()[0]
