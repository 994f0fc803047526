"""A database that a release wrote opens, whole, in this one. No fixture is ever written again.

format-5.db.gz is from the package under cron, beside Cluster Autoscaler on a real API server: a
shadow run, passes shut out by the Lease, a scale-up, a drain, a pause, a rollback and an admission.
"""
import gzip
import json
from pathlib import Path

import pytest

from releases.test_interface import PINNED
from reports.shell import REPORTS, run_report
from support.program import ROOT

HEAD = "10faddce42acbbcb2270408be63f4178a1b0f94487bd0c9f452743cab6d3c81f"

DRAINED = "general-vnwsr-hp6t6"


@pytest.fixture(params=["as-written", "upgraded"])
def fifth_format(plimsoll, request):
    plimsoll.db.write_bytes(
        gzip.decompress((Path(__file__).parent / "format-5.db.gz").read_bytes()))
    if request.param == "upgraded":
        queries = ["SELECT {} FROM {}".format(*row) for row in plimsoll.rows("""
            SELECT group_concat(field.name), log.name
            FROM sqlite_schema AS log, pragma_table_info(log.name) AS field
            WHERE log.type = 'table' AND log.name GLOB '*_log' GROUP BY log.name""")]
        logs = {query: plimsoll.rows(query) for query in queries}
        plimsoll.run("prune", "--retain=36500d")
        assert plimsoll.rows("PRAGMA user_version") == [(len([*ROOT.glob("migrations/*.sql")]),)]
        assert {query: plimsoll.rows(query)[:len(rows)] for query, rows in logs.items()} == logs
    return plimsoll


def test_it_verifies_and_replays(fifth_format):
    fifth_format.run("verify", f"--head={HEAD}")
    assert "26 passes, with 9 recorded decisions: all are the same" in fifth_format.run(
        "replay").stdout


def test_commands_tell_its_story(fifth_format):
    run = fifth_format.run
    decisions = json.loads(run("history", "--output=json").stdout)
    assert [(each["kind"], each["delta"]) for each in decisions if each["outcome"] == "done"] == [
        ("scale-up", 1), ("scale-down", -1), ("scale-down", -1), ("scale-up", 1)]
    assert "shop/web-75b5c49b84-xkz4p, the API accepted" in run("why", "node", DRAINED).stdout
    assert "4 the same, 1 different" in run("compare").stdout
    for words in ["status"], ["templates"], ["recommend"], ["report", "--out=report.html"]:
        run(*words)


def test_why_names_the_flag_behind_a_verdict_that_has_no_facts(fifth_format):
    answer = fifth_format.run("why", "node", DRAINED, "--run=1").stdout
    assert "source: --scale-down-utilization-threshold" in answer


def test_its_decisions_have_subjects_once_it_is_upgraded(fifth_format):
    fifth_format.run("prune", "--retain=36500d")
    assert fifth_format.rows("""
        SELECT DISTINCT kind, subject_role, subject = coalesce(node, node_group), evicts, facts
        FROM decisions ORDER BY 1, 4""") == [("scale-down", "node", 1, 0, None),
                                             ("scale-down", "node", 1, 1, None),
                                             ("scale-up", "group", 1, 0, None)]


@pytest.mark.parametrize("fifth_format", ["upgraded"], indirect=True)
def test_every_view_and_report_answers(fifth_format):
    for view in (heading.split()[1] for heading in PINNED if heading.startswith("view ")):
        fifth_format.rows(f"SELECT * FROM {view}")
    assert fifth_format.rows("SELECT status, count(*) FROM runs GROUP BY 1") == [
        ("failed", 1), ("ok", 26)]
    assert fifth_format.rows("SELECT DISTINCT workload FROM admissions") == [("Deployment/web",)]
    for name in REPORTS:
        assert run_report(name, fifth_format.db).stderr == ""
