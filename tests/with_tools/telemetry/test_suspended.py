"""Suspended nodes are counted apart, as Cluster Autoscaler counts them."""
from support.metrics import Metrics
from support.objects import expand, mig_flags, time_at


def test_suspended_instances_are_neither_unready_nor_unregistered(plimsoll):
    migs = {"pool": {"size": 1, "raw": {"targetSuspendedSize": 2}, "nodes": {
        "pool-1": {}, "pool-2": {"status": "SUSPENDED", "ready": False},
        "pool-3": {"status": "SUSPENDED", "registered": False}}}}
    plimsoll.reconcile_snapshot(expand({"migs": migs}), "--metrics-file=plimsoll.prom",
                                *mig_flags(migs), now=time_at(0))
    metrics = Metrics(plimsoll.folder / "plimsoll.prom")
    assert metrics.by("nodes_count", "state") == {"ready": 1, "suspended": 1}
