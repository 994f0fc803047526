"""Reads what a command has left of a database, which may be nothing."""
import shutil
import sqlite3
from contextlib import closing

from support.program import RELEASE, Plimsoll

PERMANENT = {"run_log", "run_end_log", "decision_log", "outcome_log", "action_log", "command_log"}


def permanent_rows(plimsoll):
    """The rows that not even a prune may delete."""
    if not plimsoll.db.exists() or not plimsoll.db.stat().st_size:
        return set()
    return plimsoll.named_rows(plimsoll.dump().keys() & PERMANENT)


def recovered_copy(plimsoll):
    """Opens a copy, since opening the original would do the next command's crash recovery."""
    copy = Plimsoll(plimsoll.folder / "copy", RELEASE)
    shutil.rmtree(copy.folder, ignore_errors=True)
    copy.folder.mkdir()
    for path in plimsoll.folder.glob("plimsoll.db*"):
        shutil.copyfile(path, copy.folder / path.name)
    with closing(sqlite3.connect(copy.db)) as db:
        assert db.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    return copy
