"""Snapshots taken from a real API server, each with the decision that it should lead to."""
import json

import pytest
from support.program import ROOT

CASES = sorted((ROOT / "tests/offline/cases").glob("*/case.json"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.parent.name)
def test_case(plimsoll, path):
    case = json.loads(path.read_text())
    plimsoll.run("reconcile", f"--from={path.parent / 'cluster.json'}", f"--now={case['now']}",
                 *case["flags"])
    found = {"scale_up": dict(plimsoll.rows(
        "SELECT node_group, sum(delta) FROM decisions WHERE kind = 'scale-up' GROUP BY 1"))}
    if "unneeded" in case["expect"]:
        found["unneeded"] = [node for (node,) in plimsoll.rows(
            "SELECT node FROM node_verdicts WHERE verdict = 'unneeded' AND last_run IS NULL"
            " ORDER BY 1")]
    assert found == case["expect"], case["about"]
