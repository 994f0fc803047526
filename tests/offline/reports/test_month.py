"""A short stretch of the benchmark's month. Its load is known, so it tests the reports on live
passes."""
import subprocess
import sys

import pytest

from support.program import RELEASE, ROOT, Plimsoll

from .shell import report, run_report

HOURS, NODES = 23, 15


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("month"), RELEASE)
    subprocess.run([sys.executable, ROOT / "tools/bench/month.py", plimsoll.folder,
                    f"--hours={HOURS}", f"--nodes={NODES}"], check=True)
    plimsoll.run("simulate", "--from=cluster.json", "--workload=workload.csv", f"--for={HOURS}h",
                 "--now=2026-03-02T00:00:00Z", "--boot-time=2m", f"--out={plimsoll.db}")
    return plimsoll


def test_it_is_a_sound_record_of_live_passes(month):
    assert month.rows("SELECT mode, status, count(*) FROM runs GROUP BY 1, 2") == [
        ("live", "ok", 60 * HOURS + 1)]
    assert month.rows("SELECT DISTINCT kind FROM decisions WHERE outcome = 'done' ORDER BY 1") == [
        ("scale-down",), ("scale-up",)]
    assert month.rows("SELECT 1 FROM actions WHERE action = 'evict'")
    month.run("verify")
    month.run("replay", "--since=2026-03-02 20:00")


def test_every_change_of_a_target_is_one_of_its_own(month):
    changes = report("changes", month.db, "kind changed")
    assert "outside" not in dict(changes)
    [(added, removed)] = report("clusters", month.db, "nodes_added nodes_removed")
    assert added - removed == sum(changed for _, changed in changes)


def test_the_reports_find_what_was_in_the_load(month):
    assert report("configuration", month.db, "event") == []
    assert set(report("time-to-ready", month.db, "median_seconds")) == {(120,)}
    assert any("insufficient-resource" in reasons
               for reasons, in report("pod-waits", month.db, "reasons"))


def test_a_prune_changes_no_answer_about_the_time_that_it_keeps(month, plimsoll):
    month.run("backup", f"--out={plimsoll.db}")
    plimsoll.run("prune", "--retain=10h")
    [(kept_from,)] = plimsoll.rows("SELECT replace(first_at, ' ', 'T') FROM coverage")
    for name in "blockers", "node-hours", "pod-waits":
        expected = run_report(name, month.db, since=kept_from).stdout
        assert expected and run_report(name, plimsoll.db).stdout == expected
    assert run_report("changes", plimsoll.db).stdout == run_report("changes", month.db).stdout
