"""What a group remembered in format 5 is still used, and is judged by today's rules.

format-5-templates.db.gz has two passes: at 0, over BEFORE, and at 1h, over EMPTY.
"""
import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

from reports.shell import report, run_report
from support.objects import expand, merge, time_at

DRIVER = {"key": "driver", "effect": "NoSchedule", "propagation": "OnInitialization"}
EMPTY = {"groups": {"a": {"template": {"spec": {"taints": [DRIVER]}}}}}
BEFORE = merge(EMPTY, {"groups": {"a": {"nodes": {"a1": {
    "capacity": {"habana.ai/gaudi": 2}, "labels": {"disk": "fast", "lvm.example/node": "a1"},
    "taints": ["driver:NoSchedule", "aws-node-termination-handler/spot-itn:NoSchedule"]}}}}})
WAITING = {"workloads": {
    "train": {"pending": 1, "selector": {"disk": "fast"}, "requests": {"habana.ai/gaudi": 1}},
    "tied": {"pending": 1, "selector": {"lvm.example/node": "a1"}}}}


def restore(plimsoll):
    plimsoll.db.write_bytes(
        gzip.decompress((Path(__file__).parent / "format-5-templates.db.gz").read_bytes()))


def test_the_drift_report_refuses_an_old_pass_that_saw_drift(plimsoll):
    restore(plimsoll)
    smaller = merge(BEFORE, {"groups": {"a": {"nodes": {"a1": {"capacity": {"cpu": 2}}}}}})
    with closing(sqlite3.connect(plimsoll.db)) as db, db:
        # The fixture has no drift, so it gets the note that format 5 wrote for it.
        for name, in db.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger' "
                                "AND tbl_name = 'document_log'").fetchall():
            db.execute(f"DROP TRIGGER {name}")
        assert db.execute("""
            UPDATE document_log SET body = json_set(body, '$.note', ?)
            WHERE (body ->> 'field', body ->> 'status') = ('cpu', 'overridden')""",
                          ["drift: the group's nodes disagree"]).rowcount
    plimsoll.reconcile_snapshot(expand(smaller), now=time_at("2h"))

    old = run_report("drift", plimsoll.db, until=time_at("2h"))
    assert (old.returncode, old.stdout) == (1, "") and "format 5 or older" in old.stderr
    assert report("drift", plimsoll.db, "field declared real") == [("cpu", 4000, 2000)]


def test_a_remembered_template_outlives_the_upgrade_without_its_mistakes(plimsoll):
    restore(plimsoll)
    verdicts = "SELECT pod, verdict FROM pod_verdicts WHERE last_run IS NULL ORDER BY pod"

    plimsoll.reconcile_snapshot(expand(EMPTY | WAITING), now=time_at("2h"))
    assert plimsoll.rows(verdicts) == [("default/tied-0", "unhelpable"),
                                       ("default/train-0", "scale-up")]

    without_driver = merge(EMPTY, {"groups": {"a": {"nodes": {"a2": {"created": "2h"}}}}})
    plimsoll.reconcile_snapshot(expand(without_driver | WAITING), now=time_at("2h10m"))
    assert plimsoll.rows(verdicts) == [("default/tied-0", "unhelpable"),
                                       ("default/train-0", "fits")]
    plimsoll.run("verify")
