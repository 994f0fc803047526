"""What doctor finds with no cluster: here there is no kubeconfig, which is always one problem."""
import csv
import json
import os
import sqlite3
import subprocess
from contextlib import closing
import time

import pytest

from support.doctor import Results
from support.program import BUILD, RELEASE
from support.sample import sample

NFS, SMB2, FUSE, TMPFS, EXT4 = "0x6969", "0xfe534d42", "0x65735546", "0x01021994", "0xef53"


def doctor(plimsoll, *flags, **options):
    return Results.of(plimsoll, "doctor", *flags, status=1, **options)


def record_a_pass(plimsoll, now="2020-03-01T09:00:00Z"):
    plimsoll.reconcile_snapshot(sample(), now=now)


def test_no_file_or_folder_is_created(plimsoll):
    remarks = doctor(plimsoll, env={"PLIMSOLL_DB": ""})
    assert ".local/state/plimsoll/plimsoll.db: there is no record yet" in remarks.one(
        "ok", "database")
    assert "kubeconfig" in remarks.one("problem", "configuration")
    assert list(plimsoll.folder.iterdir()) == []


def test_formats(plimsoll):
    result = plimsoll.run("doctor", "--kubeconfig=absent\033[2J", status=1)
    assert "to fix:" in result.stdout and "\033" not in result.stdout
    assert result.stderr == "plimsoll: found 1 problem\n"
    rows = list(csv.DictReader(plimsoll.run("doctor", "-o", "csv", "-q",
                                            status=1).stdout.splitlines()))
    assert list(rows[0]) == ["check", "status", "subject", "detail", "mend"]
    assert "ok" not in {row["status"] for row in rows}


def test_flags_are_checked_as_a_pass_checks_them(plimsoll):
    plimsoll.run("doctor", "--expander=cheapest", status=2)
    plimsoll.run("doctor", "--balancing-label=a", "--balancing-ignore-label=b", status=2)
    assert "absent.csv" in doctor(plimsoll, "--prices=absent.csv").one("problem", "configuration")
    assert "cannot write in absent" in doctor(plimsoll, "--metrics-file=absent/m.prom").one(
        "warning", "metrics")


@pytest.mark.parametrize("path, cause", [
    ("absent/plimsoll.db", "there is no folder absent"), (".", "not a file"),
    ("notes.txt", "not a Plimsoll database"), ("notes.txt/plimsoll.db", "Not a directory")])
def test_a_path_that_will_not_do(plimsoll, path, cause):
    (plimsoll.folder / "notes.txt").write_text("These are somebody's notes.\n" * 10)
    assert cause in doctor(plimsoll, f"--db={path}").one("problem", "database")


def test_a_sound_record_and_a_damaged_one(plimsoll):
    record_a_pass(plimsoll)
    assert "the record is sound" in doctor(plimsoll).one("ok", "database")
    with closing(sqlite3.connect(plimsoll.db)) as db:
        db.executescript("DROP TRIGGER no_update_of_run; UPDATE run_log SET started_at = 1")
    text = doctor(plimsoll).one("problem", "database")
    assert "the record is damaged" in text and "restore a backup" in text


def test_a_clock_that_is_behind_the_record(plimsoll):
    record_a_pass(plimsoll, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 86400)))
    assert "earlier than the last pass" in doctor(plimsoll).one("problem", "clock")


@pytest.mark.parametrize("name", ["plimsoll.db", "plimsoll.db-wal", "."])
def test_a_file_that_may_not_be_written(plimsoll, name):
    record_a_pass(plimsoll)
    (plimsoll.folder / name).chmod(0o500)
    as_anyone = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override"]
    result = subprocess.run([*as_anyone, RELEASE, "doctor", "-o", "json"], env=plimsoll.env,
                            text=True, capture_output=True)
    (plimsoll.folder / name).chmod(0o700)
    assert f"may not write {(plimsoll.folder / name).resolve()}: Permission denied" in Results(
        json.loads(result.stdout)).one("problem", "database")


@pytest.mark.parametrize("kind, blocks, status, cause", [
    (NFS, 10**6, "problem", "NFS, a network file system"), (SMB2, 10**6, "problem", "SMB"),
    (FUSE, 10**6, "warning", "FUSE"), (TMPFS, 10**6, "warning", "lost at a restart"),
    (EXT4, 1000, "warning", "only 4.1 MB free"), (EXT4, 0, "problem", "only 0.0 MB free")])
def test_file_systems(plimsoll, kind, blocks, status, cause):
    plimsoll.program = RELEASE  # The sanitizer's library insists on being the first.
    result = plimsoll.run("doctor", "-o", "json", status=1, env={
        "LD_PRELOAD": str(BUILD / "pretend_statfs.so"), "PRETEND_TYPE": kind,
        "PRETEND_BLOCKS": str(blocks)})
    assert cause in Results(json.loads(result.stdout)).one(status, "database")
