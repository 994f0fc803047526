"""Reads the dictionary that the build puts into every database, for the manual's reference."""
import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path

DICTIONARY = Path(__file__).resolve().parents[1] / "build/generated/schema/dictionary.sql"

Meanings = list[tuple[str, str]]
Entries = dict[str, tuple[str, Meanings]]


def rows(query: str, *values: str) -> Meanings:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(DICTIONARY.read_text())
        return db.execute(query, values).fetchall()


def columns(view: str) -> Meanings:
    """Neighbours that share a meaning share a row, as in "cpu, memory"."""
    every = rows("SELECT column_name, meaning FROM public_columns WHERE view_name = ?", view)
    return [(", ".join(name for name, _ in same), meaning)
            for meaning, same in groupby(every, lambda column: column[1])]


def public_views() -> Entries:
    return {view: (meaning, columns(view))
            for view, meaning in rows("SELECT view_name, meaning FROM public_views")}


def topics() -> Entries:
    return {topic: (meaning, rows("SELECT key, meaning FROM finding_keys WHERE topic = ?", topic))
            for topic, meaning in rows("SELECT topic, meaning FROM finding_topics")}


def roles() -> Meanings:
    return rows("SELECT role, meaning FROM object_roles")
