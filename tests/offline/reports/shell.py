"""Runs a report as an auditor would, and builds small histories for it."""
import json
import os
import sqlite3
import subprocess
from contextlib import closing

from support.objects import expand, merge, time_at
from support.program import RELEASE, ROOT, Plimsoll

REPORTS = {path.stem: path for path in sorted((ROOT / "schema" / "reports").glob("*.sql"))}


def run_report(name, db, *flags, user=None, **parameters):
    settings = [word for key, value in parameters.items()
                for word in ("-cmd", f".parameter set :{key} {value}")]
    return subprocess.run(["sqlite3", "-readonly", "-init", os.devnull, *flags, *settings, db],
                          input=REPORTS[name].read_text(), text=True, capture_output=True,
                          user=user, timeout=60)


def short(value):
    """A group's ID becomes its name."""
    return value.removeprefix("MachineDeployment/fleet/") if isinstance(value, str) else value


def report(name, db, columns, *flags, **parameters):
    """The report's rows, cut down to the columns that are named with spaces between."""
    result = run_report(name, db, "-json", *flags, **parameters)
    assert (result.returncode, result.stderr) == (0, "")
    return [tuple(short(row[column]) for column in columns.split())
            for row in json.loads(result.stdout or "[]")]


def moment(offset):
    """An offset from the start, as the views print it."""
    return time_at(offset).replace("T", " ").rstrip("Z")


class History:
    """Passes over snapshots, each of them a merge patch on the one before."""

    def __init__(self, folder):
        self.plimsoll = Plimsoll(folder, RELEASE)
        self.db = self.plimsoll.db
        self.cluster = {}

    def at(self, offsets, *flags, **patch):
        """A pass at each of the offsets, which have spaces between."""
        self.cluster = merge(self.cluster, patch)
        for offset in offsets.split():
            self.plimsoll.reconcile_snapshot(expand(self.cluster), *flags, now=time_at(offset))

    def decide(self, group, delta, outcome, reason="accepted", settled_in=0, kind=None):
        """Adds to the last run what a live pass would have recorded of a write."""
        with closing(sqlite3.connect(self.db)) as db, db:
            run, now = db.execute("SELECT max(run_id), started_at FROM run_log").fetchone()
            decision = db.execute(
                """INSERT INTO decision_log (run_id, kind, node_group, group_id, target_before,
                                             delta, reason, detail)
                   VALUES (?1, ?2, ?3, (SELECT object_id FROM node_groups WHERE node_group = ?3), 0,
                           ?4, 'pending-pods', 'pods wait')""",
                (run, kind or ("scale-up" if delta > 0 else "scale-down"),
                 f"MachineDeployment/fleet/{group}", delta)).lastrowid
            db.execute("""INSERT INTO outcome_log (decision_id, run_id, settled_at, outcome, reason,
                                                   detail)
                          VALUES (?, ?, ?, ?, ?, 'so it went')""",
                       (decision, run + settled_in, now, outcome, reason))
