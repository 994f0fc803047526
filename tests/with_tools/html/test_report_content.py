"""The page's figures, worked out by hand from the story in histories.py."""
import re
import sqlite3
from contextlib import closing

import pytest
from histories import CLUSTER, append, stretch_to_a_month
from pages import first_line, part, says, write_report
from support.objects import expand, time_at
from support.program import RELEASE, ROOT


@pytest.fixture
def page(story_page):
    return story_page.read_text()


def test_the_headline_counts_observed_time_only(page):
    header = says(page, "header")
    assert "2026-03-01 12:00 to 2026-03-01 14:20 UTC" in header
    assert "5 passes over 3 node groups made 3 decisions" in header
    # Three nodes for 20 minutes, and two for 30.
    assert "Nodes at the peak 3 2 node-hours" in header
    assert "Nodes ordered 2 in 1 scale-up Nodes given up 1" in header
    assert "Most pods pending 3 0.7 pod-hours" in header
    assert "CPU requested 52%" in header  # 5 cores for 50 minutes, of 4 for 120
    assert "1 decision failed" in header and "Dry runs only" in header
    assert "1 gap. No pass saw the cluster for 90 min, from 2026-03-01 12:30 to" in header


def test_a_curve_breaks_at_a_gap(page):
    before, after = first_line(page, "sizes", "area")
    assert before[0] == (0, 1)
    assert before[-1] == pytest.approx((30 / 140, 2 / 3), abs=0.002)
    assert after[0] == pytest.approx((120 / 140, 2 / 3), abs=0.002)
    assert page.count('<rect class="gap"') == 1


def test_a_slower_schedule_is_no_gap(plimsoll):
    plimsoll.program = RELEASE
    for minutes in 0, 1, 2, 3, 18, 33, 48, 63:
        plimsoll.reconcile_snapshot(expand(CLUSTER), now=time_at(f"{minutes}m"))
    assert len(first_line(write_report(plimsoll), "sizes", "area")) == 1


def test_blockers_are_in_node_hours(page):
    assert "ReplicaSet/default/cache 0.8 0.50 1 not-safe-to-evict" in says(page, "blockers")
    assert "busy" not in says(page, "blockers")


def test_use_is_weighted_by_time(page):
    assert "MachineDeployment/fleet/a 2 52% 5%" in says(page, "use")


def test_a_pod_that_nothing_helps_has_its_causes(page):
    assert "default/huge-0 1 pod · 0.2 pod-hours" in says(page, "pending")
    assert "MachineDeployment/fleet/odd invalid-template" in says(page, "pending")


def test_templates_show_the_losers(page):
    assert ("memory 64Gi used upstream-annotation capacity.cluster-autoscaler.kubernetes.io/memory "
            "memory 1Gi overridden openshift-annotation machine.openshift.io/memoryMb"
            in says(page, "templates"))
    assert "MachineDeployment/fleet/odd size unknown" in says(page, "templates")


def test_a_pause_is_listed_with_its_terms(page):
    assert ("pause MachineDeployment/fleet/b scale-down only until 2026-03-01 15:10"
            in says(page, "commands"))


def test_a_period_cuts_every_section(story):
    page = write_report(story, "--since=2026-03-01T12:15Z", "--until=2026-03-01T13:00Z")
    header = says(page, "header")
    assert "2026-03-01 12:15 to 2026-03-01 13:00 UTC 1 pass over 3 node groups made 1 " in header
    # The pass of 12:10 still holds for five minutes, and that of 12:20 for ten.
    assert "Nodes at the peak 3 0.6 node-hours" in header
    assert "cache 0.3 0.15 1" in says(page, "blockers")
    assert "Nobody paused" in says(page, "commands")


@pytest.mark.parametrize("flags", [["--since=2026-03-02"], ["--until=2026-02-28"],
                                   ["--since=2026-03-01T13:00Z", "--until=2026-03-01T13:30Z"]])
def test_a_period_without_passes_says_what_the_file_covers(story, flags):
    result = story.run("report", "--out=out.html", *flags, status=2)
    assert "covers runs 1 to 5, from 2026-03-01T12:00:00Z to 2026-03-01T14:10:00Z" in result.stderr
    assert not (story.folder / "out.html").exists()


def test_a_period_cannot_run_backwards(story):
    result = story.run("report", "--out=-", "--since=2026-03-02", "--until=2026-03-01", status=2)
    assert "is after --until" in result.stderr


def test_decisions_and_templates_outlive_pruned_state(story):
    story.run("prune", "--retain=1h")
    (first_run,), = story.rows("SELECT first_run FROM coverage")
    assert first_run in (3, 4)
    page = write_report(story)
    assert "Pruned." in says(page, "header") and "made 3 decisions" in says(page, "header")
    assert "Nodes at the peak 2 " in says(page, "header")
    assert first_line(page, "sizes", "area")[0][0][0] > 0.14

    page = write_report(story, "--until=2026-03-01T12:15Z")
    assert "Nodes at the peak – not on record" in says(page, "header")
    assert "has been pruned" in says(page, "blockers")
    assert "node a3" in says(page, "decisions") and "64Gi used" in says(page, "templates")


def test_the_first_format_has_targets_and_no_sizes(story):
    newer, story.db = story.db, story.folder / "old.db"
    with closing(sqlite3.connect(story.db)) as db, db:
        db.executescript((ROOT / "migrations/001-record.sql").read_text())
        tables = db.execute("SELECT name FROM sqlite_schema WHERE name GLOB '*_log' ORDER BY rowid")
        tables = [name for (name,) in tables]
        db.executescript(f"ATTACH '{newer}' AS newer; PRAGMA user_version = 1;"
                         f"PRAGMA application_id = {int.from_bytes(b'Plim', 'big')}")
        for table in tables:
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT OR IGNORE INTO main.{table} SELECT {columns} FROM newer.{table}")
    before = story.db.read_bytes()
    page = write_report(story, f"--db={story.db}")
    assert "Older record." in says(page, "header") and "not yet recorded" in says(page, "use")
    assert first_line(page, "sizes", "dashed") and not first_line(page, "sizes", "area")
    assert story.db.read_bytes() == before


def test_one_pass_over_no_groups(plimsoll):
    plimsoll.reconcile_snapshot(expand({"workloads": {"web": {"pending": 1}}}), now=time_at(0))
    page = write_report(plimsoll)
    assert "1 pass over 0 node groups made 0 decisions" in says(page, "header")
    assert "No node group was found" in says(page, "sizes")
    assert first_line(page, "pending", "area") == [[(0, 1), (1, 1)]]
    assert not re.search(r"\b(nan|inf|null)\b", part(page, "header") + page.split("<main>")[1])


def test_a_period_of_failed_runs_says_why(story):
    append(story, "INSERT INTO run_log SELECT 6, started_at + 3600, mode, version, config_id "
                  "FROM run_log WHERE run_id = 5")
    append(story, "INSERT INTO run_end_log VALUES (6, NULL, NULL, 'failed', 'HTTP 503')")
    page = write_report(story, "--since=2026-03-01T15:00Z")
    assert "1 run did not end well. The last: HTTP 503" in says(page, "header")
    assert "got as far as reading the cluster" in says(page, "sizes")


def test_200_groups_all_appear_and_long_choices_are_cut(crowd_page):
    page = crowd_page.read_text()
    assert part(page, "sizes").count("<figure") == 1 + 200
    assert part(page, "templates").count("<details") == 200
    assert "SELECT * FROM expander_steps WHERE decision_id = 1" in says(page, "decisions")
    winner = re.search(r"(?<=scale-up \+1 )\S+", says(page, "decisions")).group()
    assert says(page, "decisions").count(f"Result {winner}") == 2
    assert "and 199 more insufficient-resource needs 64 CPUs" in says(page, "pending")


def test_a_month_keeps_a_peak_and_a_dip_of_one_pass_and_fits_in_5_mb(plimsoll):
    plimsoll.reconcile_snapshot(expand(CLUSTER), now=time_at(0))
    stretch_to_a_month(plimsoll, {21630: 500, 21631: 3, 32430: 0, 32431: 3})
    page = write_report(plimsoll)
    assert len(page.encode()) < 5e6
    assert "Nodes at the peak 500" in says(page, "header")
    (line,) = first_line(page, "sizes", "area")
    assert [x for x, y in line if y == 1] == [360 / 720, 361 / 720]
    assert [x for x, y in line if y == 0] == [540 / 720]

    listed = set(re.findall(r'<div id="(d\d+)"', page))
    assert f"room for {len(listed):,} of 21,600 decisions" in says(page, "decisions")
    marks = re.findall(r'<a(?: href="#(d\d+)")?[^>]*><title>', page)
    assert {"d1", "d21600"} <= listed and marks and set(marks) <= listed


def test_bytes_that_are_not_utf8_and_huge_texts_are_shown_safely(story):
    append(story, "INSERT INTO command_log SELECT 2, issued_at, after_run, "
                  "CAST(x'c3a9ffe282' AS TEXT), 'resume', NULL, ?, '{}' FROM command_log",
           "é" * 50000)
    commands = says(write_report(story), "commands")
    assert r"é\xff\xe2\x82" in commands and "é… (98000 more bytes)" in commands
