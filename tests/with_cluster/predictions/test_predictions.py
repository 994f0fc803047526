"""`simulate` against the truth: runs on a real API server, scheduler and controller manager.

Each load runs twice. The first record is simulated with its own flags and with another policy, and
the second run has that policy.
"""
import json
import os
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from stand_in import Cue, StandIn
from stand_in.objects import name_of
from support.live import LiveCluster
from support.loop import Loop
from support.program import RELEASE, Plimsoll
from support.server import CLUSTER_API, ControlPlane

from .loads import CostCase, TraceDay

pytestmark = pytest.mark.long

SAME_FLAGS, OTHER_FLAGS = 0.03, 0.05  # by how much a cost may be off


def run_for_real(folder, load, *flags):
    plimsoll = Plimsoll(folder, RELEASE)
    with ControlPlane(folder / "plane", "scheduler", "controllers", crds=[CLUSTER_API]) as plane:
        cluster = LiveCluster(plane, plimsoll)
        stand_in = StandIn(plane.api, {name_of(cluster.create(each)): Cue(delay=load.boot_seconds)
                                       for each in load.groups()})
        stand_in.step()
        load.set_up(cluster)
        with stand_in, Loop(cluster, *load.flags, "--frequent-loops-enabled=false", "--seed=1",
                            *flags):
            load.play(cluster)
    return plimsoll


def simulate(plimsoll, seconds, *flags):
    """For the same time in each run, from its first pass."""
    [(first,)] = plimsoll.rows("SELECT first_at FROM coverage")
    until = datetime.fromisoformat(first) + timedelta(seconds=seconds)
    return json.loads(plimsoll.run("simulate", f"--until={until}", "--output=json", *flags).stdout)


def check(tmp_path_factory, name, load, policy, other_policy):
    seconds = load.seconds - 10
    with ProcessPoolExecutor(2) as pool:
        runs = [pool.submit(run_for_real, tmp_path_factory.mktemp(name), load, *policy, *flags)
                for flags in ([], other_policy)]
    first, second = (run.result() for run in runs)
    # The other policy may use groups in which the first has booted nothing.
    boot = [f"--boot-time={load.boot_seconds + 2}s"] * isinstance(load, CostCase)
    predicted, real = simulate(first, seconds, *other_policy, *boot), simulate(second, seconds)
    pairs = {"same flags": (predicted["unchanged"], predicted["recorded"]),
             "other flags": (predicted["simulated"], real["recorded"])}
    errors = [simulated["cost"] / recorded["cost"] - 1 for simulated, recorded in pairs.values()]
    for (title, (simulated, recorded)), error in zip(pairs.items(), errors):
        print(f"\n{name}, {title}: cost off by {error:+.1%}; simulated and real:",
              *(f"{key} {simulated[key]} and {recorded[key]};"
                for key in ("cost", "nodes_launched", "evictions", "wait_seconds_total")))
    assert abs(errors[0]) <= SAME_FLAGS and abs(errors[1]) <= OTHER_FLAGS


@pytest.mark.parametrize("name", ["plain-up", "mixed-up", "spread-up"])
def test_a_cost_case(tmp_path_factory, name):
    load = CostCase(Path(os.environ["PLIMSOLL_COST_CASES"], name).resolve())
    check(tmp_path_factory, name, load, ["--expander=price"], ["--expander=least-nodes,price"])


def test_a_day_of_the_trace(tmp_path_factory):
    check(tmp_path_factory, "day", TraceDay(Path(os.environ["PLIMSOLL_VM_TRACE"])),
          ["--expander=price"],
          ["--scale-down-unneeded-time=4s", "--scale-down-utilization-threshold=0.7"])
