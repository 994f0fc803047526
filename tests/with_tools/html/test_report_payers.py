"""Who spent what, and a second record beside the first."""
import pytest
from pages import first_line, part, says, write_report
from support.objects import time_at
from support.program import RELEASE, Plimsoll


@pytest.fixture
def own(pair_page):
    return Plimsoll(pair_page.parent, RELEASE)


def test_the_rows_add_up_to_the_spend(pair_page):
    page = pair_page.read_text()
    assert "Spend 3.20" in says(page, "header") and "<img" not in page
    assert "(idle) 1.60 50% All namespaces 3.20 100%" in says(page, "payers")
    assert "ReplicaSet/shop/web 0.80 25%" in says(page, "payers")


def test_pruned_days_keep_their_payers(own, plimsoll):
    own.run("backup", f"--out={plimsoll.db}")
    plimsoll.run("prune", "--retain=1h")
    payers = says(write_report(plimsoll), "payers")
    assert "All namespaces 3.20" in payers and "includes 1.60 from the daily totals" in payers


def test_both_records_are_on_one_chart_with_their_totals(pair_page):
    page = pair_page.read_text()
    beside = says(page, "beside")
    assert "other.db spends 0.80 less (25.0%) than plimsoll.db" in beside
    assert "plimsoll.db 4 2 8 3.20 other.db 4 2 6 2.40" in beside
    assert first_line(page, "beside", "area") == [[(0, 1), (1, 1)]]
    assert first_line(page, "beside", "beside") == [[(0, 1), (0.5, 1), (0.5, 0.5), (1, 0.5)]]
    assert "Spend an hour. plimsoll.db: at most 0.80" in part(page, "beside")


def test_totals_of_different_hours_are_not_compared(own, plimsoll):
    own.run("backup", f"--out={plimsoll.db}")
    plimsoll.run("rewind", f"--to={time_at('1h')}")
    assert "cannot be compared" in says(write_report(own, f"--beside={plimsoll.db}"), "beside")
    assert "--beside: no pass ran from" in own.run(
        "report", "--out=-", f"--beside={plimsoll.db}", f"--since={time_at('3h')}", status=2).stderr


def test_the_other_file_must_be_a_database_and_is_never_overwritten(own):
    for name, status in ("absent.db", 1), ("report.html", 2), ("", 2):
        assert "--beside" in own.run("report", "--out=-", f"--beside={name}", status=status).stderr
    assert "--out" in own.run("report", "--beside=other.db", "--out=other.db", status=2).stderr
