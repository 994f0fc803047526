"""What a group remembered in format 5 is still used, and is judged by today's rules.

format-5-templates.db.gz has two passes: at 0, over BEFORE, and at 1h, over EMPTY.
"""
import gzip
from pathlib import Path

from support.objects import expand, merge, time_at

DRIVER = {"key": "driver", "effect": "NoSchedule", "propagation": "OnInitialization"}
EMPTY = {"groups": {"a": {"template": {"spec": {"taints": [DRIVER]}}}}}
BEFORE = merge(EMPTY, {"groups": {"a": {"nodes": {"a1": {
    "capacity": {"habana.ai/gaudi": 2}, "labels": {"disk": "fast", "lvm.example/node": "a1"},
    "taints": ["driver:NoSchedule", "aws-node-termination-handler/spot-itn:NoSchedule"]}}}}})
WAITING = {"workloads": {
    "train": {"pending": 1, "selector": {"disk": "fast"}, "requests": {"habana.ai/gaudi": 1}},
    "tied": {"pending": 1, "selector": {"lvm.example/node": "a1"}}}}


def test_a_remembered_template_outlives_the_upgrade_without_its_mistakes(plimsoll):
    plimsoll.db.write_bytes(
        gzip.decompress((Path(__file__).parent / "format-5-templates.db.gz").read_bytes()))
    verdicts = "SELECT pod, verdict FROM pod_verdicts WHERE last_run IS NULL ORDER BY pod"

    plimsoll.reconcile_snapshot(expand(EMPTY | WAITING), now=time_at("2h"))
    assert plimsoll.rows(verdicts) == [("default/tied-0", "unhelpable"),
                                       ("default/train-0", "scale-up")]

    without_driver = merge(EMPTY, {"groups": {"a": {"nodes": {"a2": {"created": "2h"}}}}})
    plimsoll.reconcile_snapshot(expand(without_driver | WAITING), now=time_at("2h10m"))
    assert plimsoll.rows(verdicts) == [("default/tied-0", "unhelpable"),
                                       ("default/train-0", "fits")]
    plimsoll.run("verify")
