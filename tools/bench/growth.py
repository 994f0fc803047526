"""How fast Plimsoll's database grows, on a small cluster of its own. Nothing here is timed.

The size is that of the pages in use, so it moves a page at a time: hence the many passes and pods.
"""
import time

from bench import nodes, pods
from bench.cluster import YOUNG_POD_SECONDS, Cluster
from bench.plimsoll import Plimsoll
from bench.pods import PODS_PER_WORKLOAD, Workload
from bench.report import Report

NODES = nodes.GROUPS
PASSES, SETTLING_PASSES = 200, 3
ROLLOUTS = 10
BYTES_PER_PASS, BYTES_PER_POD = 1000, 300

# A dry run plans nodes for the first at every pass, and a live one awaits those that it ordered.
PENDING = [Workload("needs-nodes", cpu_millicores=2000), Workload("fits-nowhere", 64_000)]


def _bytes_per_unchanged_pass(cluster: Cluster, plimsoll: Plimsoll, *flags: str) -> float:
    plimsoll.forget()
    for _ in range(SETTLING_PASSES):
        plimsoll.run_pass(*flags)
    before = plimsoll.bytes_used()
    for _ in range(PASSES):
        plimsoll.run_pass(*flags)
    cluster.reset()
    return (plimsoll.bytes_used() - before) / PASSES


def _run_pod_lifecycle(cluster: Cluster, plimsoll: Plimsoll, workload: Workload) -> None:
    """A live pass sees the pods pending, bound, running and gone."""
    owner_uid = cluster.add_owner(workload)
    placed = [pods.identity(workload, index, index, index % NODES)
              for index in range(PODS_PER_WORKLOAD)]
    for index in range(PODS_PER_WORKLOAD):
        cluster.add_pod(workload, owner_uid, pods.identity(workload, index))
    time.sleep(YOUNG_POD_SECONDS)
    plimsoll.run_pass()
    for who in placed:
        cluster.bind_pod(who)
    plimsoll.run_pass()
    for who in placed:
        cluster.run_pod(workload, who)
    plimsoll.run_pass()
    for who in placed:
        cluster.delete_pod(who)
    plimsoll.run_pass()


def _bytes_per_pod(cluster: Cluster, plimsoll: Plimsoll) -> float:
    """Includes the pod's share of its ReplicaSet and of the passes. The pods fit existing nodes."""
    plimsoll.forget()
    plimsoll.run_pass()
    before = plimsoll.bytes_used()
    for number in range(ROLLOUTS):
        _run_pod_lifecycle(cluster, plimsoll, Workload(f"rollout-{number}", cpu_millicores=100))
    cluster.reset()
    return (plimsoll.bytes_used() - before) / (ROLLOUTS * PODS_PER_WORKLOAD)


def _measure_passes(cluster: Cluster, plimsoll: Plimsoll, report: Report, suffix: str) -> None:
    for mode, flag in (("dry", "--dry-run=true"), ("live", "--dry-run=false")):
        report.add_bytes("", f"an unchanged {mode} pass{suffix}",
                         _bytes_per_unchanged_pass(cluster, plimsoll, flag), BYTES_PER_PASS)


def measure(cluster: Cluster, plimsoll: Plimsoll, report: Report) -> None:
    cluster.grow(NODES)
    report.add_bytes("Database growth", "a pod that comes and goes",
                     _bytes_per_pod(cluster, plimsoll), BYTES_PER_POD)
    _measure_passes(cluster, plimsoll, report, "")
    cluster.add_pending(PENDING)
    _measure_passes(cluster, plimsoll, report, ", pods pending")
