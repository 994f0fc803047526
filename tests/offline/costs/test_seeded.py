"""Random histories, against a plain model of the rule, the view and the reports."""
import gzip
import os
import random
from collections import Counter
from pathlib import Path

import pytest

from costs.bills import (CORE, GIB, GPU, at_price, check_reports, check_view, costs, namespace,
                         near, owned_by, rows_of)
from record.test_dry_runs import live_history
from support.objects import expand, time_at

SEEDS = range(int(os.environ.get("PLIMSOLL_SEEDS", 4)))
DIMENSIONS = ("namespace", "workload", "group", "label:team", "label:app")
SIZES = {"small": (4, 16, 0), "large": (16, 32, 0), "gpu": (8, 64, 2)}
STEP = 100  # minutes, so that passes straddle midnights
OWNERS = {"ReplicaSet": "Deployment", "Job": "CronJob", "StatefulSet": None}


class RandomCluster:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.prices = {"small": 0.2, "large": 0.7, "gpu": 3}
        self.nodes = {f"{group}0": group for group in SIZES} | {"master": None}
        self.teams = {"shop": "sales", "ci": None, "ml": "research"}
        self.pods = {}
        for number in range(6):
            self.add_pod(f"first{number}")

    def add_pod(self, name):
        pick = self.random.choice
        node = pick(sorted(self.nodes))
        self.pods[name] = dict(
            node=node, namespace=pick(sorted(self.teams)), team=pick([None, "sales", "web"]),
            owner=pick(sorted(OWNERS)),
            requests=(pick([0, 1, 3]), pick([1, 4, 10]), pick([0, 1]) * node.startswith("gpu")))

    def change(self, number):
        pick = self.random.choice
        for count in range(3):
            what = self.random.randrange(9)
            if what == 0:
                self.prices[pick(sorted(SIZES))] = pick([None, 0.1, 0.45, 2])
            elif what == 1:
                group = pick(sorted(SIZES))
                self.nodes[f"{group}{number}x{count}"] = group
            elif what == 2 and len(self.nodes) > 2:
                del self.nodes[pick(sorted(self.nodes))]  # Its pods stay, bound to nothing.
            elif what == 3:
                self.teams[pick(sorted(self.teams))] = pick([None, "sales", "research"])
            elif what == 4 and self.pods:
                del self.pods[pick(sorted(self.pods))]
            elif what == 5 and self.pods:
                self.pods[pick(sorted(self.pods))]["team"] = pick([None, "web"])
            else:
                self.add_pod(f"pod{number}x{count}")

    def objects(self):
        groups = {
            group: at_price(self.prices[group]) | {
                "max": 99, "capacity": {"cpu": cpu, "memory": f"{gib}Gi"},
                "nodes": {node: {"capacity": {"nvidia.com/gpu": gpus}} if gpus else {}
                          for node, home in self.nodes.items() if home == group}}
            for group, (cpu, gib, gpus) in SIZES.items()}
        for group, price in self.prices.items():
            if price is None:
                del groups[group]["annotations"]
        workloads = {}
        for name, pod in self.pods.items():
            cpu, gib, gpus = pod["requests"]
            parent = OWNERS[pod["owner"]]
            workloads[name] = {
                "running": {pod["node"]: 1}, "namespace": pod["namespace"], "owner": pod["owner"],
                "cpu": cpu, "memory": f"{gib}Gi",
                "requests": {"nvidia.com/gpu": gpus} if gpus else {},
                "labels": {"team": pod["team"]} if pod["team"] else {},
                "controller": owned_by(parent, name[:4]) if parent else {}}
        return expand({
            "groups": groups, "workloads": workloads,
            "nodes": {node: {} for node, group in self.nodes.items() if not group},
            "objects": {name: namespace(name, **({"team": team} if team else {}))
                        for name, team in self.teams.items()}})

    def charge(self, bills, hours):
        for node, group in self.nodes.items():
            idle = price = hours * (self.prices.get(group) or 0)
            if not price:
                continue
            pods = {name: pod for name, pod in self.pods.items() if pod["node"] == node}
            values = [rate * size for rate, size in zip((CORE, GIB, GPU), SIZES[group])]
            asked = [sum(pod["requests"][each] for pod in pods.values()) for each in range(3)]
            for name, pod in pods.items():
                cost = sum(price * value / sum(values) * request / max(size, total)
                           for value, request, size, total
                           in zip(values, pod["requests"], SIZES[group], asked) if size)
                idle -= cost
                parent, home = OWNERS[pod["owner"]], pod["namespace"]
                for by, payer in zip(DIMENSIONS, (
                        home, f"{parent or pod['owner']}/{home}/{name[:4] if parent else name}",
                        f"MachineDeployment/fleet/{group}",
                        pod["team"] or self.teams[home] or "(no label)", name)):
                    bills[by][payer] += cost
            for by in DIMENSIONS:
                bills[by]["(idle)"] += idle


def everything(plimsoll, column="cost"):
    return {by: costs(plimsoll, by, column=column) for by in DIMENSIONS}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_of_counting_agrees_before_and_after_prunes(plimsoll, seed):
    cluster, minute = RandomCluster(seed), 0
    expected = {by: Counter() for by in DIMENSIONS}
    for number in range(30):
        plimsoll.reconcile_snapshot(cluster.objects(), now=time_at(f"{minute}m"))
        cluster.charge(expected, STEP / 60)
        cluster.change(number)
        minute += STEP * cluster.random.choice([1] * 9 + [4])
    expected = {by: near(bill) for by, bill in expected.items()}
    unpriced = {by: near(bill) for by, bill in everything(plimsoll, "unpriced_node_hours").items()}
    notes = [row["note"] for row in rows_of(plimsoll) if row["name"] == "(gaps)"]
    day = [f"--since={time_at('12h')}", f"--until={time_at('36h')}"]
    second_day = near(costs(plimsoll, "workload", *day))
    check_reports(plimsoll)
    check_reports(plimsoll, since=time_at("437m"), until=time_at("2011m"))

    for retain in "9d", "41h", "37h", "20h", "5h":
        plimsoll.run("prune", f"--retain={retain}")
        assert everything(plimsoll) == expected
        assert everything(plimsoll, "unpriced_node_hours") == unpriced
        assert costs(plimsoll, "workload", *day) == second_day
        assert [row["note"] for row in rows_of(plimsoll) if row["name"] == "(gaps)"] == notes
        check_view(plimsoll, DIMENSIONS)
    (first_at,), = plimsoll.rows("SELECT replace(first_at, ' ', 'T') || 'Z' FROM coverage")
    check_reports(plimsoll, since=first_at)
    assert len(plimsoll.rows("SELECT * FROM cost_totals")) >= 2
    plimsoll.run("verify")


def check_record_across_prunes(plimsoll, retains):
    plimsoll.run("prune", "--retain=36500d")  # It upgrades the file, for sqlite3.
    check_reports(plimsoll)
    before = {column: everything(plimsoll, column) for column in ("cost", "unpriced_node_hours")}
    assert any(len(bills["namespace"]) > 1 for bills in before.values())
    for retain in "36500d", *retains:
        plimsoll.run("prune", f"--retain={retain}")
        check_view(plimsoll, DIMENSIONS[:3])
        for column, bills in before.items():
            assert everything(plimsoll, column) == {by: near(bill) for by, bill in bills.items()}
    assert plimsoll.rows("SELECT * FROM cost_totals")
    plimsoll.run("verify")


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_dry_runs_in_a_live_file_count_nothing_twice(plimsoll, seed):
    for _ in live_history(plimsoll, seed, dry_runs=True):
        pass
    assert len(plimsoll.rows("SELECT DISTINCT mode FROM runs")) == 2
    check_record_across_prunes(plimsoll, ["1h", "10m", "1s"])


def test_a_file_of_format_5(plimsoll):
    plimsoll.db.write_bytes(
        gzip.decompress((Path(__file__).parents[1] / "releases/format-5.db.gz").read_bytes()))
    as_written = rows_of(plimsoll, "--by=workload")
    assert "Deployment/shop/web" in [row["name"] for row in as_written]
    check_record_across_prunes(plimsoll, ["2m", "1s"])
