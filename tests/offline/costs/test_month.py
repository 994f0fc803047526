import json
import os

from pytest import approx

from costs.month import MINUTES, NODES, PASSES, PODS, make_month


def test_a_month_takes_seconds(plimsoll):
    make_month(plimsoll)
    with plimsoll.start("costs", "--by=label:team", "--output=json") as process:
        rows = {row["name"]: row["cost"] for row in json.load(process.stdout)}
        usage = os.wait4(process.pid, 0)[2]
    assert sum(rows.values()) == approx(NODES * PASSES / 60)
    assert sum(rows.values()) - rows["(idle)"] == approx(PODS * MINUTES / 60 / 4)
    assert len(rows) == 13 and usage.ru_utime + usage.ru_stime < 20
