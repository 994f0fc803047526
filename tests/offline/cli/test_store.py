"""The database file: what it refuses, what it keeps, and who can read it."""
import fcntl
import json
import os
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from support.objects import merge, time_at
from support.sample import GROUP, NOW, sample

RECONCILE = ["reconcile", "--from=snapshot.json", f"--now={NOW}"]
READERS = ["status", "history", "templates"]
DOCUMENTED_COLUMNS = {
    "runs": "run_id started_at finished_at mode status error plan_run",
    "decisions": "decision_id run_id decided_at kind node_group node delta reason detail outcome",
    "expander_steps": "decision_id position expander node_group score kept",
    "template_sources":
        "node_group field value source source_key raw_value status first_run last_run",
    "pod_verdicts": "pod verdict node_group reason detail first_run last_run",
}


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def shell(path, script, **options):
    result = subprocess.run(["sqlite3", "-readonly", "-bail", "-init", os.devnull, path],
                            input=script, text=True, capture_output=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_refused_untouched(plimsoll, cause):
    before = plimsoll.db.read_bytes()
    assert cause in plimsoll.reconcile_snapshot(sample(), now=NOW, status=2).stderr
    assert cause in plimsoll.run("status", status=2).stderr
    assert plimsoll.db.read_bytes() == before


def test_a_newer_file_is_refused_untouched(used):
    execute(used.db, "PRAGMA user_version = 9999")
    assert_refused_untouched(used, "newer")


def test_another_programs_database_is_refused_untouched(plimsoll):
    execute(plimsoll.db, "CREATE TABLE recipes (name)")
    assert_refused_untouched(plimsoll, "not a Plimsoll database")
    assert list(plimsoll.folder.glob("plimsoll.db-*")) == []


def test_a_file_that_is_no_database_is_refused_untouched(plimsoll):
    plimsoll.db.write_text("Notes that someone would miss.\n" * 100)
    assert_refused_untouched(plimsoll, "plimsoll.db")


def test_a_second_pass_exits_75_while_readers_work(used):
    with open(used.db) as lock, closing(sqlite3.connect(used.db)) as writer:
        fcntl.flock(lock, fcntl.LOCK_EX)
        writer.execute("BEGIN IMMEDIATE")
        assert "another pass" in used.run(*RECONCILE, status=75).stderr
        assert all(GROUP in used.run(command).stdout for command in READERS)
    used.run(*RECONCILE)
    assert used.rows("SELECT status FROM runs") == [("ok",), ("ok",)]


def test_a_database_of_snapshots_refuses_a_cluster(used):
    before = used.dump()
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        server = f"http://127.0.0.1:{unserved.getsockname()[1]}"
        (used.folder / "kubeconfig").write_text(json.dumps({
            "current-context": "c", "clusters": [{"name": "c", "cluster": {"server": server}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}]}))
        result = used.run("reconcile", "--kubeconfig=kubeconfig", status=2)
    assert "bound to snapshots" in result.stderr
    assert used.dump() == before


def test_time_never_runs_backwards(used):
    before = used.dump()
    result = used.reconcile_snapshot(sample(), now=time_at("-1s"), status=2)
    assert NOW in result.stderr and time_at("-1s") in result.stderr
    assert used.dump() == before


def test_the_record_cannot_be_edited(used):
    used.reconcile_snapshot(sample(workloads={"web": None}), now=time_at("1m"))
    logs = [name for name, rows in used.dump().items() if name.endswith("_log") and rows]
    assert {"run_log", "decision_log", "finding_end_log"} <= set(logs)
    for table in logs:
        [(column,)] = used.rows("SELECT name FROM pragma_table_info(?) LIMIT 1", table)
        for statement in f"DELETE FROM {table}", f"UPDATE {table} SET {column} = {column}":
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                execute(used.db, statement)


def test_an_unchanged_pass_adds_only_its_run(used):
    def after_a_heartbeat(item):
        item = merge(item, {"metadata": {"resourceVersion": "2"}})
        for condition in item.get("status", {}).get("conditions", []):
            condition["lastHeartbeatTime"] = time_at("1m")
        return item

    before = used.dump()
    used.reconcile_snapshot([after_a_heartbeat(item) for item in reversed(sample())],
                            now=time_at("1m"))
    growth = {table: len(rows) - len(before[table])
              for table, rows in used.dump().items() if rows != before[table]}
    assert growth == {"run_log": 1, "pass_log": 1, "run_end_log": 1,
                      "seal_log": 1, "seal_tags": 1, "chain_head": 0}


def test_every_view_opens_in_the_stock_shell(used):
    views = used.rows("SELECT name FROM sqlite_schema WHERE type = 'view'")
    assert GROUP in shell(used.db, "".join(f"SELECT * FROM {view};\n" for view, in views))


@pytest.mark.parametrize("view", DOCUMENTED_COLUMNS)
def test_a_view_starts_with_its_documented_columns(used, view):
    columns = [name for name, in used.rows("SELECT name FROM pragma_table_info(?)", view)]
    documented = DOCUMENTED_COLUMNS[view].split()
    assert columns[:len(documented)] == documented


def test_the_file_is_sound_strict_and_private(used):
    assert {path.stat().st_mode & 0o777 for path in used.folder.glob("plimsoll.db*")} == {0o600}
    assert used.rows("PRAGMA journal_mode") == [("wal",)]
    assert used.rows("PRAGMA integrity_check") == [("ok",)]
    assert used.rows("PRAGMA foreign_key_check") == []
    assert used.rows("""SELECT name FROM pragma_table_list
                        WHERE type = 'table' AND NOT strict AND name NOT LIKE 'sqlite%'""") == []


def test_a_user_who_cannot_write_can_read_between_passes(plimsoll):
    nobody = {"user": 65534} if os.geteuid() == 0 else {}  # File modes do not bind root.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plimsoll.reconcile_snapshot(sample(), f"--db={folder}/audit.db", now=NOW)
        for path in folder.iterdir():
            path.chmod(0o444)
        folder.chmod(0o555)
        assert shell(folder / "audit.db", "SELECT status FROM runs;", **nobody) == "ok\n"


def test_an_auditors_view_survives_the_renewal_of_ours(used):
    execute(used.db, """CREATE VIEW mine AS SELECT count(*) FROM runs;
                        UPDATE installed_views SET schema_digest = 'older'""")
    used.run(*RECONCILE)
    assert used.rows("SELECT * FROM mine") == [(2,)]
    assert used.rows("SELECT * FROM installed_views WHERE schema_digest = 'older'") == []


@pytest.mark.parametrize("command", READERS)
def test_reading_creates_nothing(plimsoll, command):
    result = plimsoll.run(command, status=1, env={"PLIMSOLL_DB": ""})
    assert "plimsoll reconcile" in result.stderr
    assert list(plimsoll.folder.iterdir()) == []
