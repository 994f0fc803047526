"""pause, resume and forget on snapshots. e2e/test_pause.py has the cluster's part."""
import fcntl
import getpass
import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from record.days import LARGE, SMALL, START, cluster_at
from support.objects import expand, merge, time_at
from support.program import ROOT
from support.server import wait_for


def plan(plimsoll, cluster, at):
    shown = plimsoll.reconcile_snapshot(expand(cluster), "-o=json", now=time_at(at)).stdout
    return [(row["kind"], row["node_group"]) for row in json.loads(shown)["decisions"]]


def test_a_pause_holds_every_group_until_it_is_ended(days):
    days.run("pause", "--reason=incident 12", env={"SUDO_USER": "kim"})
    user = f"{getpass.getuser()} (sudo by kim)"
    assert plan(days, START, "5d") == []
    assert days.rows("""SELECT DISTINCT detail FROM pod_verdicts
                        WHERE last_run IS NULL AND reason = 'paused'""") == [
        (f"{user} paused scaling: incident 12",)]
    assert days.rows("SELECT node_group, expires_at FROM timers WHERE kind = 'pause'") == [
        (None, None)]

    assert "Ended 1 pause" in days.run("resume", "--reason=over").stdout
    assert plan(days, START, "5d1m") == [("scale-up", SMALL)]
    assert "Nothing is paused" in days.run("resume").stdout
    assert days.rows("SELECT command, user, reason FROM commands") == [
        ("pause", user, "incident 12"), ("resume", getpass.getuser(), "over")]
    assert "incident 12" in days.run("why", "group", "small", "--run=9").stdout
    days.check_record()


def test_a_pause_goes_ahead_of_a_pass_that_holds_the_write_lock(days):
    def is_locked():
        try:
            db.executescript("BEGIN IMMEDIATE; ROLLBACK")
        except sqlite3.OperationalError:
            return days.rows("SELECT 1 FROM runs WHERE status = 'running'")

    (days.folder / "s.json").write_text(json.dumps(expand(START)))
    with closing(sqlite3.connect(days.db, timeout=0)) as db:
        db.executescript("""
            CREATE VIEW endless AS WITH n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n;
            CREATE TRIGGER stall AFTER INSERT ON pass_log
            WHEN NOT EXISTS (SELECT 1 FROM command_log) BEGIN SELECT count(*) FROM endless; END""")
        stalled = days.start("reconcile", "--from=s.json", f"--now={time_at('5d')}", "-o=json")
        try:
            wait_for(is_locked, "the pass to take the lock")
            days.run("pause", "--reason=now")
            shown = json.loads(stalled.communicate(timeout=60)[0])
        finally:
            stalled.kill()
        db.executescript("DROP TRIGGER stall")
    assert (stalled.returncode, shown["decisions"]) == (0, [])
    assert days.rows("SELECT DISTINCT 1 FROM pod_verdicts WHERE reason = 'paused'") == [(1,)]
    days.check_record()


def test_a_pause_of_one_group_leaves_the_others_and_ends_by_itself(days):
    days.run("pause", "--reason=r", "--group=small", "--for=2h")
    assert "no pause of its own" in days.run("resume", "--group=large").stdout
    assert plan(days, START, "4d1h59m") == [("scale-up", LARGE)]
    assert plan(days, START, "4d2h") == [("scale-up", SMALL)]
    days.check_record()


def test_a_pause_of_scale_down_lets_groups_grow_and_clocks_run(days):
    days.run("pause", "--reason=r", "--scale-down-only")
    assert plan(days, START, "5d") == [("scale-up", SMALL)]
    assert plan(days, cluster_at(5), "6d") == plan(days, cluster_at(5), "7d") == []
    assert days.rows(
        "SELECT verdict, reason FROM node_verdicts WHERE node = 's2' AND last_run IS NULL") == [
        ("unneeded", "paused")]
    days.run("resume")
    assert plan(days, cluster_at(5), "7d1m") == [("scale-down", SMALL)]


def test_a_paused_group_keeps_no_budget_from_another(plimsoll):
    cluster = {"groups": {"a": {"nodes": {"a1": {}}}, "b": {"nodes": {"b1": {}}}},
               "nodes": {"spare": {}}, "workloads": {"web": {"running": {"a1": 1, "b1": 1}}},
               "budgets": {"web": {"allowed": 1}}}
    cluster["groups"]["a"]["node"] = {
        "machine": {"metadata": {"annotations": {"cluster.x-k8s.io/delete-machine": "yes"}}}}
    plan(plimsoll, cluster, "0m")
    plimsoll.run("pause", "--reason=r", "--group=a")
    plan(plimsoll, cluster, "1m")
    assert plan(plimsoll, cluster, "20m") == [("scale-down", "MachineDeployment/fleet/b")]


def test_a_pause_holds_repairs_too(plimsoll):
    vacant = {"groups": {"a": {"replicas": 2}}}
    plan(plimsoll, vacant, "0m")
    plimsoll.run("pause", "--reason=r", "--for=30m")
    assert plan(plimsoll, vacant, "20m") == []
    assert plan(plimsoll, vacant, "30m") == [("fix-size", "MachineDeployment/fleet/a")]


def test_a_pause_does_not_wait_for_a_pass(days):
    with days.db.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        days.run("pause", "--reason=r")


@pytest.mark.parametrize("words", [["pause", "--reason=r"], ["resume"]], ids=lambda words: words[0])
def test_a_file_that_no_pass_has_used_is_the_wrong_one(plimsoll, words):
    plimsoll.reconcile_snapshot(["no object"], now=time_at(0), status=2)
    assert "no pass has run in" in plimsoll.run(*words, status=1).stderr
    assert plimsoll.rows("SELECT * FROM commands") == []


def test_no_folder_is_made_for_the_default_file(plimsoll):
    result = plimsoll.run("pause", "--reason=r", env={"PLIMSOLL_DB": ""}, status=1)
    assert "name the passes' file with --db" in result.stderr and result.stdout == ""
    assert list(plimsoll.folder.iterdir()) == []


def test_snapshots_at_the_default_path_are_not_what_is_meant(plimsoll):
    plimsoll.env["PLIMSOLL_DB"] = ""
    plan(plimsoll, START, "0m")
    assert "has only read snapshots" in plimsoll.run("pause", "--reason=r", status=1).stderr
    assert "reaches no cluster" in plimsoll.run(
        "pause", "--reason=r", "--db=.local/state/plimsoll/plimsoll.db").stdout


def test_a_pause_leaves_an_older_programs_file_as_that_program_needs_it(plimsoll):
    plimsoll.db.write_bytes(
        gzip.decompress((ROOT / "tests/offline/releases/format-5.db.gz").read_bytes()))
    schema = plimsoll.rows("SELECT * FROM sqlite_schema, pragma_user_version")
    with plimsoll.db.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        plimsoll.run("pause", "--reason=new", "--group=general")
        assert plimsoll.rows("SELECT reason FROM open_pauses") == [("new",)]
        assert "must be upgraded first" in plimsoll.run("prune", status=75).stderr
    assert "Ended 1 pause" in plimsoll.run("resume").stdout
    assert plimsoll.rows("SELECT * FROM sqlite_schema, pragma_user_version") == schema
    plimsoll.run("verify")


@pytest.mark.parametrize("namespace, text, is_paused", [
    ("kube-system", '{"id": {"reason": "r"}}', True), ("kube-system", '{"id": {"reason"', True),
    ("kube-system", "{}", False), ("tenant", '{"id": {"reason": "r"}}', False)])
def test_the_clusters_copy_in_a_snapshot(plimsoll, namespace, text, is_paused):
    copy = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"pauses": text},
            "metadata": {"name": "plimsoll-pause", "namespace": namespace}}
    cluster = merge(START, {"objects": {"copy": copy}})
    assert (plan(plimsoll, cluster, "0m") == []) == is_paused
    plimsoll.run("resume")
    assert plan(plimsoll, cluster, "1m") == [("scale-up", SMALL)]


def test_forget_drops_what_nodes_taught_and_no_more(plimsoll):
    taught = {"groups": {name: {"nodes": {f"{name}1": {"allocatable": {"cpu": 3}}}}
                         for name in "ab"}}
    empty = {"groups": {"a": {}, "b": {}}}
    sources = """SELECT source FROM template_fields WHERE field = 'cpu' AND status = 'used'
                 ORDER BY node_group"""
    for minute, cluster in enumerate([taught, empty, empty]):
        plan(plimsoll, cluster, f"{minute}m")
    plimsoll.run("forget", "a")
    for at in "3m", "4m":
        plan(plimsoll, empty, at)
        assert plimsoll.rows(sources) == [("upstream-annotation",), ("remembered-node",)]
    plimsoll.check_record()


@pytest.mark.parametrize("words, message", [
    (["pause"], "needs --reason"), (["pause", "--reason= "], "needs --reason"),
    (["pause", "--reason=r", "--for=soon"], "not a length of time"),
    (["pause", "--reason=r", "--for=0"], "does nothing"),
    (["pause", "--reason=r", "--group=smal"], f"the nearest are {SMALL}"),
    (["forget"], "needs a group"), (["forget", "smal"], f"the nearest are {SMALL}")])
def test_bad_usage_records_nothing(days, words, message):
    assert message in days.run(*words, status=2).stderr
    assert days.rows("SELECT * FROM commands") == []
