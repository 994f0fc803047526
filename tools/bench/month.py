"""Writes a snapshot and a workload file for `simulate`: a month of a cluster of about 200 nodes.

96 services follow the day in steps of half an hour, and most are rolled out daily. There are batch
and GPU jobs, pods that keep their nodes, and pods that no group can help.
"""
import argparse
import csv
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HOUR, DAY, STEP = 3600, 24 * 3600, 1800
SERVICES, TEAMS = 96, ("shop", "payments", "media", "accounts", "mail", "maps")

# Cores, GiB, GPUs and the price of an hour.
GROUPS = {"general-a": (8, 32, 0, 0.27), "general-b": (8, 32, 0, 0.27),
          "general-c": (8, 32, 0, 0.27), "memory": (8, 64, 0, 0.36), "batch": (16, 32, 0, 0.46),
          "gpu": (16, 64, 4, 2.9)}

Row = tuple[str, int, int | None, int | None, int, str, str, int]


def group(name: str, cores: int, gib: int, gpus: int, price: float) -> dict[str, Any]:
    zone = name[-1] if name[-2] == "-" else "a"
    declared = {"cpu": str(cores), "memory": f"{gib}Gi",
                "labels": f"topology.kubernetes.io/zone={zone}"}
    if gpus:
        declared |= {"gpu-count": str(gpus), "gpu-type": "nvidia.com/gpu",
                     "taints": "nvidia.com/gpu=true:NoSchedule"}
    annotations = {f"capacity.cluster-autoscaler.kubernetes.io/{key}": value
                   for key, value in declared.items()}
    annotations |= {"cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size": "300",
                    "plimsoll.io/hourly-price": str(price)}
    return {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachineDeployment",
            "metadata": {"name": name, "namespace": "fleet", "annotations": annotations},
            "spec": {"clusterName": "main", "replicas": 0}}


def snapshot() -> dict[str, Any]:
    requests = {"requests": {"cpu": "100m", "memory": "128Mi"}}
    daemons = [{"apiVersion": "apps/v1", "kind": "DaemonSet",
                "metadata": {"name": name, "namespace": "kube-system"},
                "spec": {"template": {"spec": {
                    "tolerations": [{"operator": "Exists"}],
                    "containers": [{"name": name, "resources": requests}]}}}}
               for name in ("cni", "node-agent")]
    budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
              "metadata": {"name": "ledger", "namespace": "payments"},
              "spec": {"maxUnavailable": 0, "selector": {"matchLabels": {"app": "ledger"}}}}
    return {"apiVersion": "v1", "kind": "List",
            "items": [*(group(name, *size) for name, size in GROUPS.items()), *daemons, budget]}


def service(number: int, seconds: int, scale: float) -> Iterator[Row]:
    """A row for each pod that the load adds. A rollout changes the size a little."""
    name = f"{TEAMS[number % len(TEAMS)]}/service-{number:02}"
    millicores, most = 200 + 100 * (number % 7), (16 + 6 * (number % 9)) * scale
    period, offset = DAY if number % 8 else 7 * DAY, 8 * HOUR + STEP * (number % 23)
    starts: list[int] = []
    for time in range(0, seconds + STEP, STEP):
        busy = (1 + math.cos(2 * math.pi * (time - 14 * HOUR) / DAY)) / 2
        wanted = 0 if time >= seconds else round(most * (1 + busy) / 2)
        version = (time - 1 - offset) // period % 2
        while len(starts) > (0 if time % period == offset else wanted):
            start = starts[-1]
            count = min(starts.count(start), len(starts) - (time % period != offset) * wanted)
            del starts[-count:]
            yield (name, start, time + STEP * (time >= seconds), None, count, f"{millicores}m",
                   f"{millicores * (2 + number % 3) + version}Mi", 0)
        starts += [time] * (wanted - len(starts))


def rows(seconds: int, scale: float) -> Iterator[Row]:
    for number in range(SERVICES):
        yield from service(number, seconds, scale)
    yield "payments/ledger", 0, seconds, None, 6, "500m", "1Gi", 0
    yield "data/search", 0, seconds, None, round(36 * scale), "1", "12Gi", 0
    for start in range(HOUR, seconds, 4 * HOUR):
        yield "data/etl", start, None, 90 * 60, round(40 * scale), "3500m", "8Gi", 0
    for start in range(2 * HOUR, seconds, DAY):
        yield "ml/train", start, None, 5 * HOUR, math.ceil(10 * scale), "6", "24Gi", 2
    for start in range(3 * HOUR, seconds, 2 * DAY):
        yield "research/assemble", start, start + 4 * HOUR, None, 2, "64", "256Gi", 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets cluster.json and workload.csv")
    parser.add_argument("--hours", type=int, default=30 * 24)
    parser.add_argument("--nodes", type=int, default=200, help="about how many, on average")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    (options.folder / "cluster.json").write_text(json.dumps(snapshot()))
    with (options.folder / "workload.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["workload", "start", "end", "duration", "count", "cpu", "memory", "gpu"])
        writer.writerows(rows(options.hours * HOUR, options.nodes / 210))


if __name__ == "__main__":
    main()
