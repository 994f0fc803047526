"""Bin-packing against what arithmetic says of it, for seeded pods and one group.

PLIMSOLL_SEEDS=500 tries that many instead of a quick sample.
"""
import os
import random
from math import ceil

import pytest

from support.objects import expand
from support.program import RELEASE, Plimsoll
from support.sample import NOW, scale_ups

SEEDS = range(int(os.environ.get("PLIMSOLL_SEEDS", 10)))


def random_case(dice):
    """A node and some pods, each as (millicores, MiB, pods). No two sizes of pod are alike."""
    node = dice.choice([2, 4, 16]) * 1000, dice.choice([4, 16, 64]) * 1024, dice.choice([3, 8, 110])
    largest = dice.choice([1, 2, 8])
    sizes = {(dice.randint(1, node[0] // largest), dice.randint(1, node[1] // largest), 1)
             for _ in range(dice.randint(1, 8))}
    return node, {size: dice.randint(1, 15) for size in sorted(sizes)}


def first_fit_decreasing(node, pods):
    rooms = []
    for pod in sorted(pods, key=lambda pod: -(pod[0] / node[0] + pod[1] / node[1])):
        room = next((room for room in rooms if all(map(int.__le__, pod, room))), None)
        if room is None:
            rooms.append(room := list(node))
        room[:] = map(int.__sub__, room, pod)
    return len(rooms)


def nodes_ordered(folder, node, counts, dice):
    """The names of the workloads, and the order of the objects, are drawn anew each time."""
    names = dice.sample(range(1000), len(counts))
    objects = expand({
        "groups": {"a": {"max": 1000, "capacity": {
            "cpu": f"{node[0]}m", "memory": f"{node[1]}Mi", "maxPods": node[2]}}},
        "workloads": {f"w{name}": {"pending": count, "cpu": f"{cpu}m", "memory": f"{memory}Mi"}
                      for name, ((cpu, memory, _), count) in zip(names, counts.items())}})
    dice.shuffle(objects)
    plimsoll = Plimsoll(folder, RELEASE)
    plimsoll.reconcile_snapshot(objects, now=NOW)
    assert plimsoll.rows("SELECT verdict, count(*) FROM pod_verdicts GROUP BY 1") == [
        ("scale-up", sum(counts.values()))]
    return sum(delta for _, delta in scale_ups(plimsoll))


@pytest.mark.parametrize("seed", SEEDS)
def test_it_orders_what_first_fit_decreasing_needs(tmp_path, seed):
    dice = random.Random(seed)
    node, counts = random_case(dice)
    pods = [size for size, count in counts.items() for _ in range(count)]
    ordered = nodes_ordered(tmp_path, node, counts, dice)
    shares = [sum(needs) / room for needs, room in zip(zip(*pods), node)]
    # Any two nodes of a first fit are together more than full of something.
    assert ceil(max(shares)) <= ordered <= min(len(pods), 2 * sum(shares) + 1)
    assert ordered == first_fit_decreasing(node, pods)
