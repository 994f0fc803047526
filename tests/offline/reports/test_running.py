"""What holds for every report: who can run it, what it refuses, and what it prints."""
import os
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from support.objects import time_at
from support.program import ROOT

from .shell import REPORTS, History, run_report

HOSTILE = "\x1b[2J\x07\r\n\x7f\x9b"
NEEDS_STATE = [name for name, path in REPORTS.items() if "TABLE span" in path.read_text()]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A history that gives every report a row, with control characters wherever they can go."""
    history = History(tmp_path_factory.mktemp("hostile"))
    group, node = f"g{HOSTILE}", f"n{HOSTILE}"
    history.at("0", groups={group: {
        "openshift": {"vCPU": 8, "memoryMb": 1024, "GPU": HOSTILE}, "nodes": {node: {}}}},
        workloads={f"w{HOSTILE}": {"running": {node: 1}, "owner": False},
                   f"p{HOSTILE}": {"pending": 1, "selector": {"disk": HOSTILE}}})
    history.at("1m", f"--status-taint={HOSTILE}", groups={group: {
        "max": 20, "nodes": {f"m{HOSTILE}": {"failed": HOSTILE, "created": "1m"}}}})
    return history


@pytest.mark.parametrize("name", REPORTS)
def test_no_control_character_reaches_the_terminal(hostile, name):
    result = run_report(name, hostile.db)
    header, *rows = result.stdout.splitlines()
    assert rows and all(row.count("|") == header.count("|") for row in rows)
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", result.stdout)


def test_a_user_who_cannot_write_gets_the_same_answers_between_passes_and_during_one(hostile):
    nobody = 65534 if os.geteuid() == 0 else None  # File modes do not bind root.
    expected = {name: run_report(name, hostile.db).stdout for name in REPORTS}
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, hostile.db.name)
        files = [Path(shutil.copy(path, folder)) for path in hostile.db.parent.glob("*.db*")]

        def set_modes(of_files, of_folder):
            for path in files:
                path.chmod(of_files)
            db.parent.chmod(of_folder)

        def answers():
            return {name: run_report(name, db, user=nobody).stdout for name in REPORTS}

        set_modes(0o444, 0o555)
        assert answers() == expected
        set_modes(0o644, 0o755)
        with closing(sqlite3.connect(db)) as writer:
            writer.executescript("""BEGIN IMMEDIATE;
                INSERT INTO run_log SELECT 3, started_at + 9999, mode, 'next', config_id
                FROM run_log WHERE run_id = 2;
                INSERT INTO pass_log VALUES (3, 0)""")
            set_modes(0o444, 0o555)
            assert answers() == expected


@pytest.mark.parametrize("period", [{"since": "2026-03-01"}, {"until": "yesterday"},
                                    {"since": time_at("1h"), "until": time_at(0)}])
def test_a_period_that_cannot_be_read_is_refused(hostile, period):
    result = run_report("changes", hostile.db, **period)
    assert (result.returncode, result.stdout) == (1, "")
    assert "like 2026-03-02T00:00" in result.stderr


def test_a_mistyped_group_is_refused(hostile):
    result = run_report("blockers", hostile.db, group="no-such-group")
    assert result.returncode == 1 and "no group in the file matches" in result.stderr


@pytest.mark.parametrize("name", NEEDS_STATE)
def test_a_period_outside_the_history_is_refused_and_not_answered_with_nothing(hostile, name):
    for period in {"until": time_at(0)}, {"since": time_at("1h")}:
        result = run_report(name, hostile.db, **period)
        assert result.returncode == 1 and "holds no cluster state" in result.stderr


def test_the_parts_that_reports_repeat_are_the_same_in_all():
    """A report is one file that stands alone, so it cannot include them."""
    for table in "period", "span", "clock", "prices", "uncreated":
        copies = [paragraph.replace("BEGIN;\n", "") for path in REPORTS.values()
                  for paragraph in path.read_text().split("\n\n")
                  if f"CREATE TEMP TABLE {table} " in paragraph]
        assert len(copies) > 1 and len(set(copies)) == 1


def test_the_manual_lists_every_report():
    listed = re.findall(r"^\|\[`([\w-]+)\.sql`\]", (ROOT / "docs/guide/audit.md").read_text(), re.M)
    assert sorted(listed) == sorted(REPORTS)
