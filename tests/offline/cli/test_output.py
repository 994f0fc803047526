"""What the commands print."""
import csv
import io
import json
import os
import pty
import re
from contextlib import suppress

import pytest

from support.objects import time_at
from support.sample import GROUP, NOW, as_list, sample

RECONCILE = ["reconcile", "--from=snapshot.json", f"--now={NOW}"]


def as_json(plimsoll, *words):
    return json.loads(plimsoll.run(*words, "--output=json").stdout)


def as_csv(plimsoll, *words):
    return list(csv.DictReader(io.StringIO(plimsoll.run(*words, "-o", "csv").stdout)))


def on_terminal(plimsoll, *words):
    """What a terminal receives as standard error."""
    screen, terminal = pty.openpty()
    process = plimsoll.start(*words, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # Linux reports the end of a terminal as an error.
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    process.communicate()
    assert process.returncode == 0
    return shown.decode()


def test_a_pass_says_what_it_did_and_why_in_a_few_lines(plimsoll):
    huge = {"pending": 50, "cpu": 64}
    text = plimsoll.reconcile_snapshot(sample(workloads={"huge": huge}), now=NOW).stdout
    assert f"scale-up {GROUP} from 1 to 3: planned" in text
    assert "3 pending pods" in text and "unhelpable: 50 pods" in text
    assert len(text.splitlines()) < 10


def test_quiet_prints_only_trouble(used):
    result = used.run(*RECONCILE, "--quiet")
    assert result.stdout + result.stderr == ""
    result = used.reconcile_snapshot(sample(groups={"tiny": {"max": "ten"}}), "-q", now=NOW)
    assert result.stdout == "" and "tiny is skipped" in result.stderr


@pytest.mark.parametrize("words, key, expected", [
    (RECONCILE, "decisions", {"node_group": GROUP, "delta": 2, "outcome": "planned"}),
    (["history"], None, {"node_group": GROUP, "kind": "scale-up", "delta": 2, "run_id": 1}),
    (["status"], "node_groups", {"node_group": GROUP, "max_size": 10, "ready": 1}),
    (["templates", "tiny"], None, {"field": "cpu", "value": 500, "status": "used"}),
], ids=["reconcile", "history", "status", "templates"])
def test_json_and_csv_hold_the_same_rows(used, words, key, expected):
    document = as_json(used, *words)
    rows = document[key] if key else document
    assert rows[0].items() >= expected.items()
    assert as_csv(used, *words) == [
        {name: "" if value is None else str(value) for name, value in row.items()} for row in rows]


@pytest.mark.parametrize("command, line", [
    ("status", rf"{GROUP} +0 +10 +1 +1 "),
    ("history", rf"2026-03-01 12:00:00 +1 +scale-up +{GROUP} .*planned +3 pending pods"),
    ("templates", r"cpu +500m +used +upstream-annotation .*\ncpu +1 +overridden +openshift-"),
])
def test_tables(used, command, line):
    assert re.search(line, used.run(command).stdout)


def test_history_can_be_narrowed(used):
    used.reconcile_snapshot(sample(workloads={"web": {"pending": 5}}), now=time_at("1m"))
    assert [row["delta"] for row in as_json(used, "history", "--group=a")] == [2, 3]
    assert [row["delta"] for row in as_json(used, "history", "--limit=1")] == [3]
    assert as_json(used, "history", "--group=tiny") == []


def test_a_group_must_be_named_without_doubt(used):
    twin = {"name": "a", "kind": "MachineSet"}
    used.reconcile_snapshot(sample(groups={"twin": twin}), now=NOW)
    assert GROUP in used.run("templates", "nope", status=2).stderr
    assert "MachineSet/fleet/a" in used.run("templates", "a", status=2).stderr
    assert {row["node_group"] for row in as_json(used, "templates", GROUP)} == {GROUP}


def test_max_age_fails_until_there_is_a_fresh_pass(plimsoll):
    plimsoll.reconcile_snapshot(sample(), now="2001-01-01T00:00:00Z")
    result = plimsoll.run("status", "--max-age=24h", status=1)
    assert "--max-age" in result.stderr and GROUP in result.stdout
    plimsoll.run("reconcile", "--from=snapshot.json")
    plimsoll.run("status", "--max-age=24h")


def test_output_that_cannot_be_written_is_a_failure(used):
    with open("/dev/full", "w") as full:
        process = used.start("history", stdout=full)
    assert "could not write" in process.communicate()[1]
    assert process.returncode == 1


def test_a_long_read_shows_progress_only_on_a_terminal(plimsoll):
    filler = [{"apiVersion": "v1", "kind": "Service"}] * 5000
    (plimsoll.folder / "snapshot.json").write_text(json.dumps(as_list(sample() + filler)))
    shown = on_terminal(plimsoll, *RECONCILE)
    assert "Reading snapshot.json" in shown and shown.endswith("\r\x1b[K")
    assert on_terminal(plimsoll, *RECONCILE, "--quiet") == ""
    assert plimsoll.run(*RECONCILE).stderr == ""


def test_hostile_text_stays_text(plimsoll):
    hostile = '=1+1,"\x1b[2J\x9b\x07\n\'; DROP TABLE run_log; --%n'
    objects = sample(groups={"tiny": {"capacity": {"cpu": hostile}}},
                     workloads={"odd": {"pending": 1, "selector": {"key": hostile}}})
    results = [plimsoll.reconcile_snapshot(objects, now=NOW), plimsoll.run("status"),
               plimsoll.run("templates")]
    for result in results:
        text = result.stdout + result.stderr
        assert "\\x1b[2J" in text and not set(text) & set("\x1b\x9b\x07")
    assert hostile in [row["raw_value"] for row in as_json(plimsoll, "templates")]
    [cell] = [row["raw_value"] for row in as_csv(plimsoll, "templates")
              if row["status"] == "invalid"]
    assert cell.startswith("'=1+1,\"") and cell.endswith("--%n")
