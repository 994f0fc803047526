"""The page and the SQL reports each implement the rule for gaps. They must count the same."""
import itertools
import random
import re
import sqlite3
from contextlib import closing

import pytest
from pages import says, write_report
from reports.shell import History, report
from support.objects import time_at

# So many that a second of difference shows in whole node-hours.
NODES = 3600
WAITS = [0, 10, 60, 120, 121, 180, 181, 300, 900, 901, 3600, 7200, 7201, 86400]


def history_with(folder, waits):
    """One real pass, and one more after each of the waits."""
    history = History(folder)
    history.at("0", groups={"a": {}})
    with closing(sqlite3.connect(history.db)) as db, db:
        db.executemany("INSERT INTO run_log SELECT NULL, started_at + ?, mode, version, config_id "
                       "FROM run_log WHERE run_id = 1", zip(itertools.accumulate([0, *waits])))
        db.execute("INSERT INTO pass_log SELECT run_id, 0 FROM run_log WHERE run_id > 1")
        db.execute("INSERT INTO size_log SELECT 2, name_id, 0, ?, 0, 1, 1, 1, 1 FROM size_log",
                   (NODES,))
    return history


def seconds_counted(history, **period):
    """By the page, and by the SQL report."""
    page = write_report(history.plimsoll, *(f"--{end}={at}" for end, at in period.items()))
    shown = re.search(r"([\d,]+) node-hours in all", says(page, "header")).group(1)
    [(listed,)] = report("node-hours", history.db, "node_hours", **period)
    return int(shown.replace(",", "")), listed


@pytest.mark.parametrize("waits, seconds, gaps", [
    ([60] * 5 + [180] + [60] * 5, 11 * 60 + 180, 0),
    ([60] * 5 + [181] + [60] * 5, 12 * 60, 1),
    ([10] * 5 + [120] + [10] * 5, 11 * 10 + 120, 0),
    ([60] * 6 + [900] * 6, 6 * 60 + 7 * 900, 0),
    ([3600] * 3 + [7201], 5 * 3600, 1),
    ([86400] * 2, 3 * 60, 2)])
def test_the_rule_at_its_edges(tmp_path, waits, seconds, gaps):
    history = history_with(tmp_path, waits)
    assert seconds_counted(history) == (seconds, seconds)
    assert report("configuration", history.db, "event") == [("gap",)] * gaps


def test_both_count_the_same_in_any_period_of_an_erratic_schedule(tmp_path):
    chance = random.Random(1)
    waits = [wait for _ in range(400) for wait in [chance.choice(WAITS)] * chance.choice([1, 1, 6])]
    history = history_with(tmp_path, waits)
    starts = list(itertools.accumulate(waits))
    for _ in range(6):
        first, last = sorted(chance.sample(starts[20:], 2))
        on_the_page, in_sql = seconds_counted(history, since=time_at(f"{first - 7}s"),
                                              until=time_at(f"{last + 7}s"))
        assert on_the_page == in_sql > 0
