"""Measures the webhook under a steady load, while passes write to the same file.

The usage of every workload is collected from a real Prometheus. Each review is of a pod that all of
--mutate-resource-limits applies to, so each answer is a patch and four rows. The passes read
snapshots of a cluster with a pod of each workload, a fiftieth of which are new in each pass.
"""
import argparse
import itertools
import json
import os
import re
import sqlite3
import subprocess
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from support.objects import expand
from support.program import Plimsoll
from support.server_mock import Certificates
from support.server_prometheus import GIB, Metrics, Prometheus
from support.server_webhook import Webhook, container, pod_of, review_of

PODS_PER_NODE = 30
CHURN = 50


def namespace_of(workload: int) -> str:
    return f"team-{workload % 100}"


def usage(workloads: int) -> Metrics:
    metrics = Metrics(minutes=12)
    for n in range(workloads):
        metrics.deployment(f"app-{n}", 0.1 + n % 100 / 1000, GIB // 2 + 4096 * n, namespace_of(n))
    return metrics


def app() -> dict[str, Any]:
    environment = [{"name": f"SETTING_{n}", "value": "x" * 40} for n in range(30)]
    made: dict[str, Any] = container(cpu=("50m", 1), memory=("256Mi", "1Gi"), env=environment)
    return made


def write_reviews(path: Path, workloads: int) -> None:
    path.write_text("".join(
        json.dumps(review_of(pod_of(f"app-{n}", app(), namespace=namespace_of(n)))) + "\n"
        for n in range(workloads)))


def write_snapshot(path: Path, workloads: int, turn: int) -> None:
    nodes = [f"node-{n}" for n in range(workloads // PODS_PER_NODE + 2)]
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": expand({
        "groups": {"workers": {"max": len(nodes), "capacity": {"cpu": 16, "memory": "64Gi"},
                               "nodes": {name: {} for name in nodes}}},
        "workloads": {f"app-{n}-5d8f7c9b6": {
            "namespace": namespace_of(n), "spec": {"containers": [app()]},
            "running": {nodes[n // PODS_PER_NODE + (turn if n % CHURN == 0 else 0)]: 1}}
            for n in range(workloads)}})}))


class Passes(threading.Thread):
    def __init__(self, plimsoll: Plimsoll, pause: float) -> None:
        super().__init__()
        self.stop = threading.Event()
        self.seconds: list[float] = []
        self._plimsoll = plimsoll
        self._pause = pause
        self._has_failed = True

    def run(self) -> None:
        for turn in itertools.cycle((1, 0)):
            start = time.perf_counter()
            self._plimsoll.run("reconcile", "--quiet", f"--from=snapshot-{turn}.json")
            self.seconds.append(time.perf_counter() - start)
            if self.stop.wait(self._pause):
                break
        self._has_failed = False

    def finish(self) -> None:
        self.stop.set()
        self.join()
        if self._has_failed:
            raise SystemExit("a pass failed")


def prepare(plimsoll: Plimsoll, workloads: int) -> None:
    folder = plimsoll.folder
    with Prometheus(folder, usage(workloads)) as prometheus:
        start = time.perf_counter()
        outcome = plimsoll.run("collect", f"--prometheus-url={prometheus.url}").stdout.strip()
        print(f"{outcome} That took {time.perf_counter() - start:.1f} s.", flush=True)
    write_reviews(folder / "reviews", workloads)
    for turn in 0, 1:
        write_snapshot(folder / f"snapshot-{turn}.json", workloads, turn)
    plimsoll.run("reconcile", "--quiet", "--from=snapshot-0.json")


def process_figures(pid: int) -> tuple[float, float]:
    """Peak resident MiB, and seconds of CPU."""
    [peak_kib] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return int(peak_kib) / 1024, (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(plimsoll: Plimsoll, options: argparse.Namespace) -> dict[str, str]:
    folder = plimsoll.folder
    passes = Passes(plimsoll, options.pause)
    with Webhook(plimsoll, Certificates(folder), "--mutate-resource-limits") as webhook:
        passes.start()
        try:
            lines = subprocess.run(
                [options.load, f"https://127.0.0.1:{webhook.port}/pods", folder / "ca.crt",
                 folder / "reviews", str(options.rate), str(options.seconds)],
                check=True, capture_output=True, text=True).stdout.split()
        finally:
            passes.finish()
        peak_mib, cpu_seconds = process_figures(webhook.process.pid)
    plimsoll.run("verify")
    with closing(sqlite3.connect(plimsoll.db)) as db:
        rows, lost = db.execute("SELECT (SELECT count(*) FROM admissions), "
                                "(SELECT total(lost) FROM admission_losses)").fetchone()

    millis = sorted(int(line) / 1000 for line in lines if int(line) >= 0)
    elapsed = options.seconds + int(lines[-1]) / 1e6
    return {
        "Admissions a second": f"{len(millis) / elapsed:,.0f}",
        "Answers without a patch": f"{len(lines) - len(millis):,}",
        **{f"Latency, {name}": f"{millis[int(share * (len(millis) - 1))]:.2f} ms"
           for name, share in [("median", 0.5), ("p99", 0.99), ("p99.9", 0.999), ("worst", 1)]},
        "Peak memory of the webhook": f"{peak_mib:.1f} MiB",
        "CPU for each admission, with its rows": f"{1000 * cpu_seconds / len(lines):.2f} ms",
        "Rows written, and lost": f"{rows:,}, {lost:,.0f}",
        "Passes meanwhile, and the slowest": f"{len(passes.seconds)}, {max(passes.seconds):.1f} s",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("load", type=Path, help="the program built from admission_load.c")
    parser.add_argument("--workloads", type=int, default=10_000)
    parser.add_argument("--rate", type=int, default=2000, help="admissions a second")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--pause", type=float, default=1, help="seconds between passes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        plimsoll = Plimsoll(Path(folder), options.program.resolve())
        prepare(plimsoll, options.workloads)
        figures = measure(plimsoll, options)
    print("\n|Measure|Value|\n|-|-|")
    for name, value in figures.items():
        print(f"|{name}|{value}|")


if __name__ == "__main__":
    main()
