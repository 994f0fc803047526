"""prune, backup, and files of an older format."""
import fcntl
import json
import os
import pty
import sqlite3
from contextlib import closing

import pytest

from record.days import START, START_RUN_9, tamper
from support.objects import expand, merge, time_at
from support.program import RELEASE

READERS = [["status"], ["history"], ["templates"], ["why", "group", "spare"], ["replay"],
           ["verify"]]
FOR_EVER = ["runs", "decisions", "expander_steps", "actions"]


def covered(plimsoll):
    return plimsoll.rows("SELECT first_run, last_run FROM coverage")[0]


def rows_of(plimsoll, views):
    return {view: plimsoll.rows(f"SELECT * FROM {view}") for view in views}


def test_a_prune_keeps_decisions_with_their_sources_and_the_state_since(days):
    kept = rows_of(days, [*FOR_EVER, "group_health", "node_utilization", "timers"])
    sources = """SELECT decision_id, field, value, source
                 FROM decisions JOIN template_sources USING (node_group)
                 WHERE run_id BETWEEN first_run AND coalesce(last_run, run_id)
                 ORDER BY 1, 2, 3, 4"""
    sources_before, answer = days.rows(sources), days.run("why", "node", "s2", "--run=6").stdout
    head = days.run("verify", "--print-head").stdout.strip()

    days.run("prune", "--retain=2d", "--reason=room")
    assert covered(days) == (5, 8)
    assert rows_of(days, kept) == kept and days.rows(sources) == sources_before
    assert days.rows("SELECT pod FROM pod_verdicts") == []
    assert days.rows("SELECT 1 FROM document_log WHERE instr(body, 'huge')") == []
    assert days.rows("PRAGMA foreign_key_check") == []
    assert days.rows("SELECT command, reason FROM commands") == [("prune", "room")]
    assert days.run("why", "node", "s2", "--run=6").stdout == answer
    days.run("verify", f"--head={head}")
    days.check_record()
    for words in ["why", "node", "s1", "--run=4"], ["replay", "--run=4"]:
        assert "run 4 is pruned: the file covers runs 5 to 8" in days.run(*words, status=2).stderr

    days.run("prune", "--retain=1h")
    assert covered(days) == (7, 8)
    days.reconcile_snapshot(expand(START), now=time_at("5d"))
    days.run("prune", "--retain=1h")
    assert "scale-down of s2" in days.run("why", "node", "s2").stdout
    days.check_record()


def test_what_a_prune_left_is_still_guarded(days):
    days.run("prune", "--retain=2d")
    tamper(days.db, "UPDATE object_log SET name = 'other' WHERE role = 'node' AND name = 's1'")
    assert "object_log with object_id" in days.run("verify", status=1).stderr


def test_a_prune_hides_no_damage(days):
    tamper(days.db, "UPDATE object_log SET name = 'other' WHERE name = 'huge-0'")
    assert "nothing is pruned" in days.run("prune", "--retain=2d", status=1).stderr
    assert covered(days) == (1, 8)


def test_a_group_remembers_its_daemons_past_a_prune(plimsoll):
    cluster = {"groups": {"a": {"nodes": {"a1": {}}}},
               "workloads": {"agent": {"running": {"a1": 1}, "cpu": 1, "owner": "Node"}}}
    empty = merge(cluster, {"groups": {"a": {"nodes": None}}, "workloads": None})
    for day, given in enumerate([cluster, empty, empty, empty, empty]):
        plimsoll.reconcile_snapshot(expand(given), "--retain=1h", now=time_at(f"{day}d"))
    assert covered(plimsoll) == (4, 5)
    assert plimsoll.rows("SELECT cpu FROM template_daemons WHERE last_run IS NULL") == [(1000,)]


def test_no_pruned_number_is_used_again(plimsoll):
    """A prune that is still at work, or was stopped, would take the new row for the old."""
    busy = merge(START, {"workloads": {"batch": {"pending": 5, "cpu": 64}}})
    for day, cluster in enumerate([START, busy, START, START, START]):
        plimsoll.reconcile_snapshot(expand(cluster), now=time_at(f"{day}d"))
    highest = "SELECT max(object_id), (SELECT max(finding_id) FROM finding_log) FROM object_log"
    (spent,) = plimsoll.rows(highest)
    plimsoll.run("prune", "--retain=1h")
    assert plimsoll.rows(highest)[0] < spent
    plimsoll.reconcile_snapshot(expand(busy), now=time_at("5d"))
    (first,) = plimsoll.rows("""SELECT min(object_id), min(finding_id) FROM finding_log
                                WHERE first_run = 6 AND topic = 'pod'""")
    assert first[0] > spent[0] and first[1] > spent[1]


@pytest.fixture
def crowded(plimsoll):
    """Enough rows for a prune of several steps."""
    plimsoll.program = RELEASE
    for day in range(5):
        crowd = {"workloads": {f"batch{day}": {"pending": 3000 * (day < 3), "cpu": 64}}}
        plimsoll.reconcile_snapshot(expand(merge(START, crowd)), now=time_at(f"{day}d"))
    return plimsoll


def test_a_prune_that_is_killed_leaves_a_sound_file_and_is_finished_by_a_pass(crowded):
    size = crowded.db.stat().st_size
    terminal, its_end = pty.openpty()
    prune = crowded.start("prune", "--retain=1h", stderr=its_end)
    with closing(sqlite3.connect(crowded.db, timeout=60)) as db:
        while b"Pruning: 10000 of" not in os.read(terminal, 4096):
            pass
        db.execute("BEGIN IMMEDIATE")
        prune.kill()
        prune.communicate()
    os.close(terminal)
    os.close(its_end)
    crowded.check_record()
    crowded.reconcile_snapshot(expand(START), now=time_at("5d"))
    assert crowded.rows("SELECT * FROM unfinished_prune") == []
    assert crowded.rows("SELECT 1 FROM object_log WHERE name GLOB 'batch0*'") == []
    assert crowded.db.stat().st_size < 0.7 * size
    crowded.check_record()


def test_the_next_pass_runs_while_the_last_one_prunes(crowded):
    def start_pass(at):
        return crowded.start("reconcile", "--from=snapshot.json", f"--now={time_at(at)}",
                             "--retain=1h", stderr=its_end)

    terminal, its_end = pty.openpty()
    pruning = start_pass("5d")
    while b"Pruning" not in os.read(terminal, 4096):
        pass
    following = start_pass("5d1m")
    assert [each.wait(60) for each in (following, pruning)] == [0, 0]
    os.close(terminal)
    os.close(its_end)
    assert crowded.rows("SELECT count(*) FROM runs WHERE status = 'ok'") == [(7,)]
    assert crowded.rows("SELECT count(*) FROM commands") == [(1,)]
    crowded.check_record()


@pytest.mark.parametrize("command, words", [
    ("verify", "Checking the chain"), ("replay", "Replaying pass 1 of 8")])
def test_progress_shows_on_a_terminal_only(days, command, words):
    assert days.run(command).stderr == ""
    terminal, its_end = pty.openpty()
    days.start(command, stderr=its_end).communicate()
    assert words.encode() in os.read(terminal, 4096)
    os.close(terminal)
    os.close(its_end)


def test_a_backup_in_the_middle_of_a_pass_has_whole_passes_only(days):
    with days.db.open() as lock, closing(sqlite3.connect(days.db)) as db:
        fcntl.flock(lock, fcntl.LOCK_EX)
        db.execute(START_RUN_9)
        days.run("backup", "--out=copy.db")
    assert (days.folder / "copy.db").stat().st_mode & 0o777 == 0o600
    assert json.loads(days.run("verify", "--db=copy.db", "-o=json").stdout)["unsealed_run"] is None
    days.reconcile_snapshot(expand(START), "--db=copy.db", now=time_at("5d"))


@pytest.mark.parametrize("words, message", [
    ([], "needs one file"), (["plimsoll.db"], "replaces nothing"),
    (["no/such.db"], "No such file")])
def test_a_backup_that_cannot_be_made_leaves_nothing(days, words, message):
    before = sorted(days.folder.iterdir())
    assert message in days.run("backup", *words, status=2).stderr
    assert sorted(days.folder.iterdir()) == before


@pytest.mark.parametrize("words", READERS + [["backup", "copy.db"], ["prune"], ["forget", "a"],
                                             ["pause", "--reason=r"], ["resume"], ["rewind"]],
                         ids=lambda words: words[0])
def test_no_database_is_made_for_a_command_that_needs_one(plimsoll, words):
    assert "there is no database" in plimsoll.run(*words, status=1).stderr
    assert list(plimsoll.folder.iterdir()) == []


def test_an_older_format_is_read_and_left_as_it_is(first_format):
    before = first_format.db.read_bytes()
    for words in READERS:
        assert first_format.run(*words).stdout
    assert "no chain until its next pass" in first_format.run("verify").stderr
    assert first_format.db.read_bytes() == before
    assert list(first_format.folder.iterdir()) == [first_format.db]


def test_an_upgrade_keeps_every_row_and_seals_it(first_format):
    logs = [table for table in first_format.dump() if table.endswith("_log")]
    rows = first_format.named_rows(logs)
    head = first_format.run("verify", "--print-head").stdout.strip()
    first_format.run("prune")
    assert first_format.rows("PRAGMA user_version") > [(1,)]
    assert first_format.named_rows(logs) == rows
    first_format.run("verify", f"--head={head}")
    first_format.check_record()
    tamper(first_format.db, "UPDATE action_log SET subject = 'other' WHERE action = 'evict'")
    assert "action_log with action_id 2 was altered" in first_format.run("verify", status=1).stderr


def test_an_upgrade_by_itself_prunes_nothing(first_format):
    tamper(first_format.db, "UPDATE source_log SET cluster_uid = NULL")  # so that time can pass
    later = "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', started_at, ?) FROM runs WHERE run_id = 6"
    for day in range(1, 52, 10):  # The first two gaps are jumps, and count as a day between them.
        (now,), = first_format.rows(later, f"+{day} days")
        first_format.reconcile_snapshot(expand(START), now=now)
        assert (covered(first_format)[0] == 1) == (day < 51)
