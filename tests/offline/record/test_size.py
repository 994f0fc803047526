"""--max-size, and what doctor and the metrics say of the disk."""
import json
import sqlite3
from contextlib import closing

import pytest

from record.days import START
from support.metrics import Metrics
from support.objects import expand, merge, time_at

LIMIT = 3_000_000


def churn(plimsoll, hours, *flags):
    """Each hour, 400 pods take the place of the last 400."""
    for hour in hours:
        crowd = {"workloads": {f"batch{hour}": {"pending": 400, "cpu": 64}}}
        yield plimsoll.reconcile_snapshot(expand(merge(START, crowd)), *flags,
                                          now=time_at(f"{hour}h"))


def prunes(plimsoll):
    return plimsoll.rows("SELECT reason, options ->> 'max_size_bytes' FROM commands")


def test_the_file_stays_under_its_limit_and_says_what_it_dropped(plimsoll):
    list(churn(plimsoll, [0], f"--max-size={LIMIT}"))
    for result in churn(plimsoll, range(1, 36)):
        assert plimsoll.db.stat().st_size <= LIMIT and "--max-size" not in result.stderr
    assert set(prunes(plimsoll)) == {("--max-size", LIMIT)} and len(prunes(plimsoll)) < 10
    (first, last), = plimsoll.rows("SELECT first_run, last_run FROM coverage")
    assert 1 < first < last - 10
    assert plimsoll.rows("SELECT min(run_id) FROM decisions") == [(1,)]
    assert plimsoll.rows("SELECT 1 FROM document_log WHERE instr(body, 'batch0')") == []
    plimsoll.check_record()


def test_a_limit_that_cannot_be_met_is_reported_and_keeps_the_last_pass(plimsoll):
    crowd = expand(merge(START, {"workloads": {"batch": {"pending": 4000, "cpu": 64}}}))
    plimsoll.reconcile_snapshot(crowd, "--max-size=1M", now=time_at("0m"))
    crowd = crowd + expand({"workloads": {"more": {"pending": 200, "cpu": 64}}})
    assert "over --max-size" in plimsoll.reconcile_snapshot(crowd, now=time_at("1m")).stderr
    for minute in 2, 3, 4:
        plimsoll.reconcile_snapshot(crowd, now=time_at(f"{minute}m"))
    assert len(prunes(plimsoll)) == 1
    assert "unhelpable" in plimsoll.run("why", "pod", "batch-7").stdout
    plimsoll.check_record()


def test_prune_takes_a_limit_for_once(plimsoll):
    list(churn(plimsoll, range(20)))
    assert plimsoll.db.stat().st_size > 2_000_000
    plimsoll.run("prune", "--max-size=2M", "--reason=room")
    assert plimsoll.db.stat().st_size < 2_000_000
    assert set(prunes(plimsoll)) == {("room", 2_000_000)}
    assert plimsoll.rows("SELECT value FROM retention WHERE flag = 'max-size'") == [(None,)]
    plimsoll.check_record()


@pytest.mark.parametrize("size", ["10", "8m", "8GB", "-1Gi"])
def test_a_size_without_its_unit_is_refused(plimsoll, size):
    refusal = plimsoll.run("reconcile", f"--max-size={size}", status=2).stderr
    assert "--max-size" in refusal and "such as 500Mi or 8Gi" in refusal


def database_remarks(plimsoll):
    remarks = json.loads(plimsoll.run("doctor", "--output=json", status=1).stdout)
    return {each["detail"]: each["status"] for each in remarks if each["check"] == "database"}


def test_the_day_that_the_disk_fills_is_foreseen_unless_a_limit_comes_first(plimsoll):
    def foreseen(hour, *flags):
        list(churn(plimsoll, [hour], "--metrics-file=m.prom", *flags))
        metrics = Metrics(plimsoll.folder / "m.prom")
        return [seconds * rate / metrics("database_free_bytes")
                for _, seconds in metrics.matching("database_full_in_seconds")]

    list(churn(plimsoll, range(2), "--retain=0"))
    (rate,), = plimsoll.rows("SELECT (max(used_bytes) - min(used_bytes)) / 3600.0 FROM file_growth")
    assert foreseen(2) == [pytest.approx(1, rel=0.4)]
    assert any("fills its file system in" in detail for detail in database_remarks(plimsoll))
    assert foreseen(3, "--max-size=10Mi") == []
    assert foreseen(4, "--max-size=0", "--retain=1d") == []


def test_a_reader_that_keeps_the_log_growing_is_reported(plimsoll):
    def is_reported():
        return any("write-ahead log" in detail and status == "warning"
                   for detail, status in database_remarks(plimsoll).items())

    list(churn(plimsoll, [0]))
    with closing(sqlite3.connect(plimsoll.db, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM run_log")
        hours = iter(range(1, 60))
        while not is_reported():
            list(churn(plimsoll, [next(hours) for _ in range(5)], "--metrics-file=m.prom"))
        assert Metrics(plimsoll.folder / "m.prom")("database_wal_bytes") > 8 << 20
    list(churn(plimsoll, [60]))
    assert not is_reported()
