"""What must hold of any plan, tried on seeded random clusters.

PLIMSOLL_SEEDS=500 tries that many instead of a quick sample.
"""
import os
import random

import pytest

from support.objects import expand, time_at
from support.program import RELEASE, Plimsoll

SEEDS = range(int(os.environ.get("PLIMSOLL_SEEDS", 25)))
TIERS = ["web", "batch", "ml"]
ZONE = "topology.kubernetes.io/zone"
EXPANDERS = ["least-waste", "most-pods", "least-nodes", "random", "most-pods,least-waste"]


def random_group(dice):
    cpu = dice.choice([2, 4, 8, 16])
    capacity = {"cpu": cpu, "memory": f"{cpu * dice.choice([2, 4, 8])}Gi",
                "labels": f"tier={dice.choice(TIERS)},{ZONE}={dice.choice('abc')}",
                "taints": "reserved:NoSchedule" if dice.random() < 0.25 else ""}
    return {"capacity": capacity, "max": dice.choice([1, 2, 3, 5, 50]), "replicas": 0}


def random_workload(dice, name):
    neighbors = dice.choice([{}, {}, {"spread": "zone"}, {"avoid": {name: "host"}}])
    return neighbors | {
        "pending": dice.randint(1, 12), "cpu": f"{dice.randint(1, 16) * 250}m",
        "memory": f"{dice.randint(1, 16) * 512}Mi",
        "selector": {"tier": dice.choice(TIERS)} if dice.random() < 0.4 else {},
        "tolerations": ["reserved"] if dice.random() < 0.4 else []}


def plan(plimsoll, cluster, flags, at):
    plimsoll.reconcile_snapshot(expand(cluster), *flags, now=time_at(at))
    rows = plimsoll.rows("""SELECT node_group, delta FROM decisions WHERE kind = 'scale-up' AND
                            run_id = (SELECT plan_run FROM runs ORDER BY run_id DESC LIMIT 1)""")
    return [(group.rsplit("/")[-1], delta) for group, delta in rows]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_plan_keeps_within_bounds_and_leaves_nothing_to_order(tmp_path, seed):
    dice = random.Random(seed)
    groups = {f"g{n}": random_group(dice) for n in range(dice.randint(1, 5))}
    workloads = {f"w{n}": random_workload(dice, f"w{n}") for n in range(dice.randint(1, 6))}
    cluster = {"groups": groups, "workloads": workloads}
    flags = [f"--expander={dice.choice(EXPANDERS)}", f"--seed={seed}"]
    if seed % 3 == 1:
        for workload in workloads.values():
            workload["priority"] = dice.choice([0, 10, 100])
    if seed % 2 == 1:
        flags.append("--balance-similar-node-groups")
        for group, zone in zip(groups.values(), "abcab"):
            group["capacity"] = {"cpu": 4, "memory": "16Gi", "labels": f"tier=web,{ZONE}={zone}"}
    plimsoll = Plimsoll(tmp_path, RELEASE)

    for name, delta in plan(plimsoll, cluster, flags, at=0):
        groups[name]["replicas"] += delta
        assert 0 < groups[name]["replicas"] <= groups[name]["max"]
    pods = sum(workload["pending"] for workload in workloads.values())
    assert plimsoll.rows("SELECT count(DISTINCT pod) FROM pod_verdicts") == [(pods,)]
    assert plimsoll.rows("SELECT detail FROM decisions WHERE detail GLOB '0 *'") == []
    assert plan(plimsoll, cluster, flags, at="1m") == []
