"""A short stretch of the generated month. Its script is known, so it also tests the reports on
live passes."""
import subprocess

import pytest

from support.program import BUILD, RELEASE, Plimsoll

from .shell import report, run_report

GENERATOR = BUILD / "generate-month"
HOURS, NODES, MINUTES_WITHOUT_CRON, FAILED_RUNS = 23, 40, 47, 6


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("month"), RELEASE)
    subprocess.run([GENERATOR, plimsoll.db, str(HOURS), str(NODES)], check=True, timeout=120)
    return plimsoll


def test_it_is_a_sound_record_of_live_passes(month):
    assert month.rows("SELECT mode, status, count(*) FROM runs GROUP BY 1, 2") == [
        ("live", "failed", FAILED_RUNS),
        ("live", "ok", 60 * HOURS - MINUTES_WITHOUT_CRON - FAILED_RUNS)]
    assert month.rows("SELECT DISTINCT kind FROM decisions WHERE outcome = 'done' ORDER BY 1") == [
        ("remove-failed",), ("scale-down",), ("scale-up",)]
    assert month.rows("SELECT 1 FROM actions WHERE action = 'evict'")
    month.run("verify")
    month.run("replay", "--since=2026-03-02 20:00")


def test_it_overwrites_nothing(month):
    result = subprocess.run([GENERATOR, month.db, "1", "1"], capture_output=True, text=True)
    assert result.returncode == 2 and "exists already" in result.stderr


def test_every_change_of_a_target_is_one_of_its_own(month):
    changes = report("changes", month.db, "kind changed")
    assert "outside" not in dict(changes)
    [(added, removed)] = report("clusters", month.db, "nodes_added nodes_removed")
    assert added - removed == sum(changed for _, changed in changes)


def test_the_reports_find_what_was_scripted(month):
    assert report("configuration", month.db, "event subject detail") == [
        ("gap", "48.0 minutes", "no run was started"),
        ("gap", "7.0 minutes",
         "6 failed, the last with: could not get the namespace kube-system: HTTP 503"),
        ("flag", "scale-down-utilization-threshold", None)]
    boots = dict(report("time-to-ready", month.db, "node_group median_seconds"))
    assert (boots["gpu"], boots["batch"]) == (420, 120)
    assert sum(count for count, in report("flapping", month.db, "backoffs")) == 1
    assert report("drift", month.db, "node_group field")[0] == ("memory", "memory")
    assert ("insufficient-resource,node-selector",) in report("pod-waits", month.db, "reasons")


def test_a_prune_changes_no_answer_about_the_time_that_it_keeps(month, plimsoll):
    month.run("backup", f"--out={plimsoll.db}")
    plimsoll.run("prune", "--retain=10h")
    [(kept_from,)] = plimsoll.rows("SELECT replace(first_at, ' ', 'T') FROM coverage")
    for name in "blockers", "node-hours", "pod-waits", "drift", "dialects":
        expected = run_report(name, month.db, since=kept_from).stdout
        assert expected and run_report(name, plimsoll.db).stdout == expected
    assert run_report("changes", plimsoll.db).stdout == run_report("changes", month.db).stdout
