"""The hash chain: what it catches, and what it lets pass."""
import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from record.days import START, START_RUN_9, tamper
from support.objects import expand, time_at
from support.program import RELEASE

CACHES = ["current_objects", "current_findings", "current_sizes"]


def head(plimsoll, *flags):
    return plimsoll.run("verify", "--print-head", *flags).stdout.strip()


def damage_after(plimsoll, script):
    copy = plimsoll.folder / "tampered.db"
    for path in plimsoll.folder.glob("tampered.db*"):
        path.unlink()
    shutil.copy(plimsoll.db, copy)
    tamper(copy, script)
    return plimsoll.run("verify", f"--db={copy}", status=1).stderr


def columns_of(plimsoll, table):
    return plimsoll.rows("SELECT name, type, pk FROM pragma_table_info(?) ORDER BY pk = 0, pk",
                         table)


def logs_of(plimsoll):
    return [name for name, in plimsoll.rows(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '*_log'")
        if plimsoll.rows(f"SELECT 1 FROM {name}")]


def last_row(plimsoll, table):
    keys = ", ".join(name for name, _, is_key in columns_of(plimsoll, table) if is_key)
    return f"({keys}) = (SELECT {keys} FROM {table} ORDER BY {keys.replace(',', ' DESC,')} DESC)"


@pytest.fixture(params=["days", "first_format"])
def full(request):
    """Between them, the two histories have a row in every log."""
    plimsoll = request.getfixturevalue(request.param)
    plimsoll.program = RELEASE
    plimsoll.run("forget", "small" if request.param == "days" else "spare", "--reason=a test")
    return plimsoll


def test_no_column_of_any_log_can_be_changed_unseen(full):
    assert len(logs_of(full)) >= 14
    for table in logs_of(full):
        for column, kind, is_key in columns_of(full, table):
            if (table, column) == ("source_log", "only_row"):
                continue
            value = {"TEXT": f"coalesce({column}, '') || 'x'", "BLOB": "zeroblob(32)",
                     "REAL": f"coalesce({column}, 0) * 1.001 + 1"}.get(
                         kind, f"coalesce({column}, 0) + 100000")
            found = damage_after(full, f"UPDATE {table} SET {column} = {value} "
                                       f"WHERE {last_row(full, table)}")
            moves = is_key or re.search("run|last_position", column)
            assert moves or table in found, (table, column)


def test_no_row_of_any_log_can_be_deleted_unseen(full):
    for table in logs_of(full):
        found = damage_after(full, f"DELETE FROM {table} WHERE {last_row(full, table)}")
        assert table in found and "missing" in found, found


@pytest.mark.parametrize("script, message", [
    ("UPDATE decision_log SET detail = 'no' WHERE decision_id = 2",
     "decision_log with decision_id 2 was altered (run 6)"),
    ("UPDATE decision_log SET delta = 9", "decision_log with decision_id 1 was altered"),
    ("DELETE FROM decision_log WHERE decision_id = 2",
     "decision_log lacks the row with decision_id 2"),
    ("DELETE FROM run_log WHERE run_id = 4", "run_log lacks the row with run_id 4"),
    ("""INSERT INTO decision_log (run_id, kind, node_group, target_before, delta, reason, detail)
        VALUES (3, 'scale-up', 'g', 0, 1, 'r', 'd')""", "decision_id 3 was inserted (run 3)"),
    (START_RUN_9 + "INSERT INTO run_end_log (run_id, status) VALUES (9, 'ok')",
     "run_id 9 was inserted"),
    ("INSERT INTO expander_step_log VALUES (7, 1, 1, 'e', 'g', 1, 1, 0, 1)",
     "decision_id 7 and position 1 was inserted"),
    ("INSERT INTO command_log VALUES (1, 0, 8, 'kim', 'resume', NULL, NULL, '{}')",
     "command_id 1 was inserted"),
    ("INSERT INTO document_log (digest, body) SELECT digest, body FROM document_log LIMIT 1",
     "was inserted"),
    ("DELETE FROM seal_log WHERE seal_id = 3", "seal_id 3 is missing"),
    *((f"DELETE FROM {cache}", f"the row of {cache} with") for cache in CACHES),
    ("INSERT INTO open_removals VALUES (1)", "open_removals with decision_id 1"),
    ("DELETE FROM known_kinds", "the row of known_kinds for"),
    ("DROP TRIGGER object_goes", "the trigger object_goes is missing"),
    ("DROP TABLE positions", "the table positions is missing"),
    ("DROP VIEW runs; DELETE FROM installed_views", "the view runs is missing"),
    ("DROP VIEW expander_steps; CREATE VIEW expander_steps AS SELECT 1",
     "the view expander_steps was altered"),
])
def test_the_first_bad_row_is_named(days, script, message):
    assert message in damage_after(days, script)


def test_views_of_another_version_are_not_vouched_for(days):
    tamper(days.db, "UPDATE installed_views SET schema_digest = 'other'")
    assert "were not checked" in days.run("verify").stderr


def test_damaged_pages(days):
    with days.db.open("r+b") as file:
        file.truncate(days.db.stat().st_size // 2)
    assert "malformed" in days.run("verify", status=1).stderr


def test_a_later_pass_does_not_seal_what_was_slipped_in(days):
    tamper(days.db, START_RUN_9 + "INSERT INTO run_end_log (run_id, status) VALUES (9, 'ok')")
    days.reconcile_snapshot(expand(START), now=time_at("5d"))
    assert "run_id 9 was inserted" in days.run("verify", status=1).stderr


def test_a_run_without_an_end_is_sealed_by_the_next(days):
    tamper(days.db, START_RUN_9)
    assert json.loads(days.run("verify", "-o=json").stdout)["unsealed_run"] == 9
    days.reconcile_snapshot(expand(START), now=time_at("5d"))
    assert json.loads(days.run("verify", "-o=json").stdout)["unsealed_run"] is None
    assert "run_id 9 was altered" in damage_after(
        days, "UPDATE run_log SET mode = 'live' WHERE run_id = 9")


def test_copies_keep_the_head(days):
    days.run("pause", "--reason=two\r\nlines, and a ' quote")
    expected = head(days)
    days.run("backup", "backup.db")
    dump = subprocess.run(["sqlite3", days.db, ".dump"], capture_output=True, check=True).stdout
    subprocess.run(["sqlite3", days.folder / "dump.db"], input=dump, check=True)
    assert "restored from a dump" in days.run("verify", "--db=dump.db", status=2).stderr
    with closing(sqlite3.connect(days.folder / "dump.db")) as db:
        for pragma in "application_id", "user_version":
            db.execute(f"PRAGMA {pragma} = {days.rows(f'PRAGMA {pragma}')[0][0]}")
    with closing(sqlite3.connect(days.db)) as db:
        db.execute("VACUUM")
    assert [head(days, f"--db={name}") for name in ("backup.db", "dump.db", days.db)] == 3 * [
        expected]


def test_a_head_kept_elsewhere_shows_a_file_that_was_put_back(days):
    days.run("backup", "before.db")
    early = head(days)
    days.reconcile_snapshot(expand(START), now=time_at("5d"))
    late = head(days)
    days.run("verify", f"--head={early}")
    days.run("verify", f"--head= {late.upper()}\r\n")
    days.run("verify", "--db=before.db")
    assert "does not lead through" in days.run(
        "verify", "--db=before.db", f"--head={late}", status=1).stderr
    assert "64 hex digits" in days.run("verify", f"--head={late[:-2]}", status=2).stderr
