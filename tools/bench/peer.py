"""Runs Cluster Autoscaler, and times it by its own metrics and log.

It keeps its defaults, except that:
- it may send 1,000 requests a second, since at its default of 5 a loop waits for over a minute;
- it has the Cluster API provider, this cluster's kubeconfig, and its metrics on loopback;
- it elects no leader, which would only delay its start;
- one file logs enough to tell where a loop starts and whether pods still wait.

CPU and peak resident memory come from /proc. Serving metrics costs it CPU, so they are fetched only
while a loop whose end is awaited is under way.
"""
import http.client
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path

from bench.control_plane import BenchError
from bench.process import free_address, status_kib
from bench.sample import Sample

POLL_SECONDS = 0.5
LOG_LINE = re.compile(r"[IWE](\d{4} \d\d:\d\d:\d\d\.\d{6}) +\d+ \S+\] (.*)")
DURATION = "cluster_autoscaler_function_duration_seconds"


@dataclass
class Loop:
    """What the log has said of one loop so far. Times are Unix times."""
    started_at: float
    orders_at: list[float] = field(default_factory=list)
    has_room_for_all: bool = False
    is_past_scale_up: bool = False


class Peer:
    """One running process. A wait that outlasts `limit_seconds` gives a sample cut short."""

    def __init__(self, command: list[str], folder: Path, limit_seconds: float) -> None:
        self._address = free_address()
        self._limit_seconds = limit_seconds
        self._log = folder / "peer.log"
        self._log_offset = 0
        self._loops: list[Loop] = []
        self._metrics: dict[str, float] = {}
        self._started_at = time.time()
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*command, f"--address={self._address}"], env={"HOME": str(folder), "TZ": "UTC"},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def cold_start(self) -> Sample:
        """From the start of the process to the end of its first loop."""
        if not self._wait(lambda: self._has_finished(1), self._started_at):
            return self._cut_short(0)
        ended_at = self._loops[0].started_at + self._seconds_in("main")
        return Sample(ended_at - self._started_at, self._cpu_seconds(), self.peak_mib(),
                      idle_seconds=self._seconds_in("loopWait"))

    def loop_after(self, change: Callable[[], None]) -> Sample:
        """The first loop to start after a change that is made between loops.

        Its CPU includes following the change by watch, as Plimsoll's does. Its time does not.
        """
        cpu_before = self._cpu_seconds()
        finished, seconds_before = self._loops_finished(), self._seconds_in("main")
        change()
        self._read_log()
        if len(self._loops) > finished:
            raise BenchError("the peer started a loop before the change was complete")
        if not self._wait(lambda: self._has_finished(finished + 1), time.time()):
            return self._cut_short(cpu_before)
        return Sample(self._seconds_in("main") - seconds_before, self._cpu_seconds() - cpu_before,
                      self.peak_mib())

    def scale_up(self) -> Sample:
        """From the start of its first loop to its last order, for pods that it has already read.

        The last order is known when a loop orders nothing. That loop's time is not counted.
        """
        cpu_before = self._await_first_loop()
        settled = self._wait(
            lambda: any(loop.is_past_scale_up and not loop.orders_at for loop in self._loops),
            self._loops[0].started_at)
        orders_at = [at for loop in self._loops for at in loop.orders_at]
        if not orders_at:
            if settled:
                raise BenchError(f"the peer ordered no nodes:\n{self._log_tail()}")
            return self._cut_short(cpu_before)
        remark = f"loops: {sum(bool(loop.orders_at) for loop in self._loops)}"
        if settled and not any(loop.has_room_for_all for loop in self._loops):
            remark += ", left pods without a node"
        # Even when cut short: the loop under way might have ordered nothing.
        return Sample(orders_at[-1] - self._loops[0].started_at, self._cpu_seconds() - cpu_before,
                      self.peak_mib(), cut_short=not settled, remark=remark)

    def find_unneeded(self) -> Sample:
        """Its first loop, over a cluster that it has already read."""
        cpu_before = self._await_first_loop()
        if not self._wait(lambda: self._has_finished(1), self._loops[0].started_at):
            return self._cut_short(cpu_before)
        return Sample(self._seconds_in("main"), self._cpu_seconds() - cpu_before, self.peak_mib(),
                      nodes=int(self._metrics["cluster_autoscaler_unneeded_nodes_count"]))

    # Waiting

    def _wait(self, condition: Callable[[], bool], since: float) -> bool:
        while True:
            if self._process.poll() is not None:
                raise BenchError(
                    f"the peer exited with {self._process.returncode}:\n{self._log_tail()}")
            self._read_log()
            if condition():
                return True
            if time.time() > since + self._limit_seconds:
                return False
            time.sleep(POLL_SECONDS)

    def _await_first_loop(self) -> float:
        """Returns the CPU used until then."""
        if not self._wait(lambda: bool(self._loops), self._started_at):
            raise BenchError(f"the peer started no loop in time:\n{self._log_tail()}")
        return self._cpu_seconds()

    def _cut_short(self, cpu_before: float) -> Sample:
        return Sample(self._limit_seconds, self._cpu_seconds() - cpu_before, self.peak_mib(),
                      cut_short=True)

    # Its log

    def _read_log(self) -> None:
        with self._log.open("rb") as log:
            log.seek(self._log_offset)
            whole_lines, newline, _ = log.read().rpartition(b"\n")
        self._log_offset += len(whole_lines + newline)
        year = time.gmtime().tm_year
        for stamp, message in LOG_LINE.findall(whole_lines.decode(errors="replace")):
            moment = datetime.strptime(f"{year}{stamp}", "%Y%m%d %H:%M:%S.%f")
            self._note(moment.replace(tzinfo=timezone.utc).timestamp(), message)

    def _note(self, at: float, message: str) -> None:
        if message == "Starting main loop":
            self._loops.append(Loop(at))
        elif message.startswith("Scale-up: setting group"):
            self._loops[-1].orders_at.append(at)
        elif message == "No unschedulable pods":
            self._loops[-1].has_room_for_all = True
        elif message == "Calculating unneeded nodes":
            self._loops[-1].is_past_scale_up = True

    def _log_tail(self) -> str:
        return "\n".join(self._log.read_text(errors="replace").splitlines()[-10:])

    # Its metrics

    def _has_finished(self, loops: int) -> bool:
        if len(self._loops) < loops:
            return False
        self._fetch_metrics()
        if self._loops_finished() >= loops and not self._loops[loops - 1].is_past_scale_up:
            self._read_log()
            if not self._loops[loops - 1].is_past_scale_up:
                raise BenchError(f"a loop of the peer gave up early:\n{self._log_tail()}")
        return self._loops_finished() >= loops

    def _fetch_metrics(self) -> None:
        connection = http.client.HTTPConnection(self._address, timeout=60)
        try:
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        finally:
            connection.close()
        pairs = (line.rsplit(" ", 1) for line in lines if line.startswith("cluster_autoscaler_"))
        self._metrics = {name: float(value) for name, value in pairs}

    def _loops_finished(self) -> int:
        return int(self._metrics.get(f'{DURATION}_count{{function="main"}}', 0))

    def _seconds_in(self, function: str) -> float:
        return self._metrics.get(f'{DURATION}_sum{{function="{function}"}}', 0)

    # Its process

    def _cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        user_ticks, system_ticks = int(fields[11]), int(fields[12])
        return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")

    def peak_mib(self) -> float:
        return status_kib(self._process.pid, "VmHWM") / 1024


@dataclass(frozen=True)
class PeerProgram:
    path: Path
    extra_flags: Sequence[str]
    limit_seconds: float

    @contextmanager
    def running(self, kubeconfig: Path, folder: Path, *flags: str) -> Iterator[Peer]:
        peer = Peer([str(self.path), "--cloud-provider=clusterapi", f"--kubeconfig={kubeconfig}",
                     "--kube-client-qps=1000", "--kube-client-burst=2000", "--leader-elect=false",
                     "--vmodule=static_autoscaler=4", *flags, *self.extra_flags],
                    folder, self.limit_seconds)
        try:
            yield peer
        finally:
            peer.stop()
