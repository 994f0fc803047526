import json
import os

from pytest import approx

from costs.month import MINUTES, NODES, PASSES, PODS, make_month
from support.objects import time_at


def test_a_month_takes_seconds(plimsoll):
    make_month(plimsoll)
    with plimsoll.start("costs", "--by=label:team", "--output=json") as process:
        rows = {row["name"]: row["cost"] for row in json.load(process.stdout)}
        usage = os.wait4(process.pid, 0)[2]
    assert sum(rows.values()) == approx(NODES * PASSES / 60)
    assert sum(rows.values()) - rows["(idle)"] == approx(PODS * MINUTES / 60 / 4)
    assert len(rows) == 13 and usage.ru_utime + usage.ru_stime < 20


def test_the_view_indexes_its_large_joins(plimsoll):
    plimsoll.reconcile_snapshot([], now=time_at(0))
    plan = [step.split()[:2] for *_, step
            in plimsoll.rows("EXPLAIN QUERY PLAN SELECT * FROM daily_costs")]
    for table in "resources", "parent", "offer", "host":
        assert ["SEARCH", table] in plan and ["SCAN", table] not in plan
