"""Queries on an in-memory copy of a database, for a check that is repeated on hundreds of them.

SQLite takes far longer to compile the large views than to run them on a test's few rows. The copy
keeps its connection, and with it the compiled statements, and only has its rows replaced.
"""
import sqlite3

_copies = {}  # by the text of the schema


def _new_copy(source):
    copy = sqlite3.connect(":memory:", isolation_level=None)
    source.backup(copy)
    for (name,) in copy.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
        copy.execute(f"DROP TRIGGER {name}")
    return copy, copy.execute("""
        SELECT each.name, group_concat('"' || col.name || '"'), group_concat('?')
        FROM sqlite_schema AS each, pragma_table_info(each.name) AS col
        WHERE each.type = 'table' AND each.name NOT GLOB 'sqlite_*' GROUP BY 1""").fetchall()


def warm_copy(source):
    """A connection with the rows of that one, until the next call."""
    schema = tuple(source.execute("SELECT sql FROM sqlite_schema"))
    if schema not in _copies:
        _copies[schema] = _new_copy(source)
    copy, tables = _copies[schema]
    for table, columns, places in tables:
        copy.execute(f"DELETE FROM {table}")
        copy.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})",
                         source.execute(f"SELECT {columns} FROM {table}"))
    return copy
