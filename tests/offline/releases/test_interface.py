"""A program that was written against a release keeps working."""
from pathlib import Path

import pin_interface
import pytest

from support.program import RELEASE

PINNED = pin_interface.read(Path(__file__).parent / "interface.txt")


@pytest.fixture(scope="module")
def current():
    return pin_interface.current(RELEASE)


def missing_from(interface, wanted):
    return [f"{heading}: {name}" for heading, names in wanted.items() for name in names
            if name not in interface.get(heading, [])]


def test_no_command_flag_column_reason_or_report_has_gone(current):
    assert PINNED and missing_from(current, PINNED) == []


def test_each_new_one_is_pinned(current):
    assert missing_from(PINNED, current) == [], "run `make docs`"


def test_columns_keep_their_places(plimsoll):
    plimsoll.reconcile_snapshot([], now="2027-01-01T00:00:00Z")
    for heading, columns in PINNED.items():
        if heading.startswith("view "):
            actual = plimsoll.rows("SELECT name FROM pragma_table_info(?)", heading.split()[1])
            assert [name for (name,) in actual][:len(columns)] == columns, heading
