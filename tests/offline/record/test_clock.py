"""A wrong time, on snapshots. e2e/test_clock.py has the cluster's part."""
import fcntl
import json
from datetime import datetime, timedelta, timezone

import pytest

from record.days import START, cluster_at, tamper
from support.objects import expand, time_at
from support.shifted_clock import DAY, shifted_clock


def from_now(days):
    return f"{datetime.now(timezone.utc) + timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"


def first_run(plimsoll):
    return plimsoll.rows("SELECT first_run FROM coverage")[0][0]


def pass_in_the_future(plimsoll, days, *flags):
    """By the machine's clock, which nothing checks for a snapshot."""
    (plimsoll.folder / "future.json").write_text(json.dumps(expand(START)))
    with shifted_clock(plimsoll, days * DAY):
        plimsoll.run("reconcile", "--from=future.json", *flags)


def logs(plimsoll):
    others = ("document_log", "command_log", "seal_log")
    return {table: rows for table, rows in plimsoll.dump().items()
            if table.endswith("_log") and table not in others}


def test_a_mistyped_year_is_refused_and_leaves_nothing(days):
    before = days.dump()
    result = days.reconcile_snapshot([], now="2062-03-05T09:00:00Z", status=2)
    assert "in the future and over 90 days after the last pass" in result.stderr
    assert days.dump() == before


@pytest.mark.parametrize("times, status", [([364], 0), ([367], 2), ([0, 89], 0), ([0, 91], 2),
                                           ([-900, 0], 0), ([-900, 2], 2)])
def test_how_far_now_may_lead_into_the_future(plimsoll, times, status):
    for days in times:
        plimsoll.reconcile_snapshot([], now=from_now(days), status=status * (days == times[-1]))


@pytest.mark.parametrize("later", [["32d"], ["200d", "200d1m", "201d"], ["100d", "200d"],
                                   ["100d", "195d", "290d"]])
def test_a_jump_ages_no_history(days, later):
    for offset in later:
        days.reconcile_snapshot(expand(cluster_at(8)), now=time_at(offset))
    assert "no row to drop.\nA jump of" in days.run("prune").stdout
    assert first_run(days) == 1


def test_history_from_before_a_jump_ages_as_passes_go_on(days):
    for day in range(100, 104):
        days.reconcile_snapshot(expand(cluster_at(8)), "--retain=6d", now=time_at(f"{day}d"))
    # The jump counts as the 23h49m before it, so the cut is at 1d23h49m.
    assert first_run(days) == 4


def test_status_fails_for_a_pass_in_the_future(plimsoll):
    plimsoll.reconcile_snapshot([], now=from_now(2))
    result = plimsoll.run("status", "--max-age=5m", status=1)
    assert "in the future" in result.stdout and "plimsoll rewind" in result.stderr


def test_rewind_leaves_the_record_as_it_was_and_keeps_later_commands(days):
    before, head = logs(days), days.run("verify", "--print-head").stdout.strip()
    pass_in_the_future(days, 13000)
    days.run("pause", "--reason=kept", "--scale-down-only")
    pass_in_the_future(days, 13001)
    last_head = days.run("verify", "--print-head").stdout.strip()
    assert "plimsoll rewind" in days.run("reconcile", "--from=future.json", status=2).stderr

    assert "Set aside runs 9 to 10" in days.run("rewind", "--reason=bad clock").stdout
    assert logs(days) == before
    days.run("verify", f"--head={head}")
    days.run("verify", f"--head={last_head}", "--db=plimsoll.db.before-rewind-1")
    assert days.rows("SELECT command, after_run, options ->> 'head' FROM commands") == [
        ("pause", 8, None), ("rewind", 8, last_head)]

    days.reconcile_snapshot(expand(cluster_at(8)), now=time_at("5d"))
    assert days.rows("SELECT count(*) FROM timers WHERE kind = 'pause'") == [(1,)]
    assert "No pass is later" in days.run("rewind").stdout
    days.check_record()


@pytest.mark.parametrize("future_days, first", [([0, 1], 7), ([0, 1, 2, 3, 4, 5], 9)],
                         ids=["into the past", "into the future"])
def test_rewind_after_a_prune_that_reached(days, future_days, first):
    for day in future_days:
        pass_in_the_future(days, 13000 + day, "--retain=60h")
    days.run("rewind")
    days.run("verify")
    days.reconcile_snapshot(expand(cluster_at(8)), "--retain=0", now=time_at("5d"))
    assert first_run(days) == first
    assert days.rows("SELECT count(*) FROM nodes") == [(1,)]
    days.check_record()


def test_rewind_of_every_run(plimsoll):
    pass_in_the_future(plimsoll, 13000)
    assert json.loads(plimsoll.run("rewind", "-o=json", "--out=old.db").stdout) == {
        "runs": 1, "live_decisions": 0, "copy": "old.db"}
    plimsoll.reconcile_snapshot(expand(START), now=time_at(0))
    plimsoll.check_record()


def test_a_mistyped_month_is_undone_as_the_error_says(days):
    days.reconcile_snapshot(expand(START), now=time_at("200d"))
    error = days.reconcile_snapshot(expand(START), now=time_at("5d"), status=2).stderr
    days.run(*error.split("`")[1].split()[1:])
    days.reconcile_snapshot(expand(START), now=time_at("5d"))
    assert days.rows("SELECT first_run, last_run FROM coverage") == [(1, 9)]


def test_rewind_hides_no_damage(days):
    pass_in_the_future(days, 13000)
    tamper(days.db, "UPDATE run_log SET version = 'other' WHERE run_id = 9")
    before = days.dump()
    assert "nothing is set aside" in days.run("rewind", status=1).stderr
    assert days.dump() == before


def test_rewind_waits_for_no_pass(days):
    with days.db.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "stop the passes first" in days.run("rewind", status=75).stderr
