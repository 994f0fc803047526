"""The daily totals that a prune leaves."""
import gzip
import json
from pathlib import Path

import pytest
from pytest import approx

from costs.bills import at_price, check_view, costs, near, rows_of
from record.days import tamper
from reports.shell import History
from support.objects import time_at

CLUSTER = dict(groups={"a": at_price(1) | {"nodes": {"a1": {}}}},
               workloads={"web": {"running": {"a1": 1}, "cpu": 2, "memory": "8Gi"}})


def hours(first, end):
    return " ".join(f"{hour}h" for hour in range(first, end, 2))


@pytest.fixture
def pruned(tmp_path):
    """From noon to 06:00, at 1 an hour. Passes pruned as they went, up to 02:00."""
    history = History(tmp_path)
    history.at(hours(0, 18), "--retain=2h", **CLUSTER)
    return history


def test_each_prune_after_a_pass_adds_to_its_day_once(pruned):
    assert len(pruned.plimsoll.rows("SELECT 1 FROM commands WHERE command = 'prune'")) > 4
    assert costs(pruned.plimsoll, "namespace") == near({"default": 9, "(idle)": 9})
    assert pruned.plimsoll.rows("SELECT * FROM cost_coverage") == [
        ("2026-03-01", 12, 12), ("2026-03-02", 6, 2)]


def test_a_pruned_day_counts_whole_and_says_so(pruned):
    table = pruned.plimsoll.run("costs", f"--since={time_at('3h')}", "--until=2026-03-02").stdout
    assert "(total)  12.00" in table
    assert "counts whole, so this is for 2026-03-01T12:00:00Z to 2026-03-02T00:00:00Z" in table


@pytest.mark.parametrize("script", [
    "UPDATE cost_totals SET amounts = replace(amounts, 'default', 'other')",
    "DELETE FROM cost_totals WHERE day = (SELECT min(day) FROM cost_totals)",
    "DELETE FROM cost_totals"])
def test_verify_and_prune_notice_altered_totals(pruned, script):
    pruned.plimsoll.run("verify")
    pruned.at("18h 20h", "--retain=9d")
    tamper(pruned.db, script)
    for words in ["verify"], ["prune", "--retain=1h"]:
        assert "cost_totals was altered" in pruned.plimsoll.run(*words, status=1).stderr


def test_rewind_takes_the_totals_of_the_future_with_it(pruned):
    pruned.at(hours(240, 248))
    pruned.plimsoll.run("prune", "--retain=1m")
    assert len(pruned.plimsoll.rows("SELECT * FROM cost_totals")) == 3
    pruned.plimsoll.run("rewind", f"--to={time_at('17h')}")
    pruned.plimsoll.run("verify")
    assert costs(pruned.plimsoll, "namespace") == near({"default": 9, "(idle)": 9})
    pruned.at(hours(18, 26))
    pruned.plimsoll.run("verify")
    assert costs(pruned.plimsoll, "namespace") == near({"default": 13, "(idle)": 13})


def test_time_that_was_pruned_without_totals_is_named(pruned):
    """A rewind into a pruned day loses that day's total, as a prune by an older program did."""
    pruned.plimsoll.run("rewind", f"--to={time_at('5h')}")
    pruned.at("6h 8h", "--retain=9d")
    rows = {row["name"]: row for row in rows_of(pruned.plimsoll)}
    assert sum(row["cost"] for row in rows.values()) == 4
    assert "for 6h, which is left out: 2026-03-01T12:00:00Z to" in rows["(not on record)"]["note"]


def test_the_first_format_has_no_costs(plimsoll):
    plimsoll.db.write_bytes(
        gzip.decompress((Path(__file__).parents[1] / "record/format-1.db.gz").read_bytes()))
    assert "no cost is on record" in plimsoll.run("costs", status=2).stderr


def test_totals_stay_small_where_each_pod_has_its_own_job_and_labels(tmp_path):
    history = History(tmp_path)
    history.at("0", **CLUSTER)
    for hour in range(1, 5):
        history.cluster["workloads"] = CLUSTER["workloads"] | {
            f"build-{hour}-{number}": {
                "running": {"a1": 1}, "cpu": "5m", "memory": "20Mi", "owner": "Job",
                "namespace": "ci", "labels": {"team": "ci", f"key-{hour}-{number}": "x"}}
            for number in range(300)}
        history.at(f"{hour}h")
    history.at("5h 6h", workloads=dict.fromkeys(history.cluster["workloads"]))
    plimsoll = history.plimsoll
    assert "(1151 more: see --output=csv)" in plimsoll.run("costs", "--by=workload").stdout
    before = costs(plimsoll, "namespace")
    for retain in "3h", "1m":
        plimsoll.run("prune", f"--retain={retain}")
    ci, web, idle = before["ci"], before["default"], before["(idle)"]
    assert costs(plimsoll, "namespace") == near(before)
    assert costs(plimsoll, "workload") == near(
        {"Job/ci/*": ci, "ReplicaSet/default/web": web, "(idle)": idle})
    assert costs(plimsoll, "label:app") == near({"(folded)": ci, "web": web, "(idle)": idle})
    assert costs(plimsoll, "label:team")["ci"] == approx(ci)
    assert "(no label)" not in costs(plimsoll, "label:key-4-299")
    check_view(plimsoll, ["workload", "label:app", "label:team"])
    (amounts,), = plimsoll.rows("SELECT amounts FROM cost_totals")
    assert len(amounts) < 5000 and len(json.loads(amounts)) == 4 + 64
