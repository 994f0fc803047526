"""Plimsoll and the real kube-scheduler give the same answer to "does this pod fit this node?".

$PLIMSOLL_AGREEMENT_PODS is the number of pods to ask about. $PLIMSOLL_AGREEMENT_SEED is the seed
of the first cluster, and each next one has the next number.
"""
import json
import os
import subprocess
from collections import defaultdict

import pytest

from agreement.cluster import Cluster
from agreement.inputs import INPUTS, take_snapshot, without
from agreement.install import installed, label_namespaces
from agreement.rule_counts import FITS, RuleCounts, by_name
from agreement.scheduler import CANARY, ask_scheduler, canary_objects
from support.program import BUILD, Plimsoll

PODS = int(os.environ.get("PLIMSOLL_AGREEMENT_PODS", 400))
FIRST_SEED = int(os.environ.get("PLIMSOLL_AGREEMENT_SEED", 1))
PODS_PER_CLUSTER = 100
MOST_SHOWN = 10


def ask_plimsoll(folder, *source, **options):
    """By pod and then by node: FITS or a reason code, and the detail."""
    folder.mkdir()
    plimsoll = Plimsoll(folder)
    plimsoll.run("reconcile", "--dry-run", *source, **options)
    listing = subprocess.run([BUILD / "sanitized" / "list_fits", plimsoll.db], env=plimsoll.env,
                             capture_output=True, text=True, timeout=120)
    assert listing.returncode == 0, listing.stderr
    names = dict(plimsoll.rows("SELECT object_id, name FROM pods"))
    answers = defaultdict(dict)
    for line in listing.stdout.splitlines():
        object_id, node, code, detail = line.split("\t")
        answers[names[int(object_id)]][node] = code, detail
    return answers


def ask_both(plane, cluster, folder):
    label_namespaces(plane, cluster.namespaces | {CANARY: {}})
    for _ in range(3):
        with installed(plane, cluster.objects() + canary_objects()):
            if verdicts := ask_scheduler(plane):
                answers = ask_plimsoll(folder, f"--kubeconfig={plane.kubeconfig}")
                return answers, verdicts, take_snapshot(plane.api)
    pytest.fail(f"seed {cluster.seed}: the scheduler never placed the canary first")


def pairs_that_fit(answers):
    return {(pod, node) for pod, by_node in answers.items()
            for node, (code, _) in by_node.items() if code == FITS}


def count_inputs(counts, answers, snapshot, folder):
    for index, name in enumerate(INPUTS):
        others = ask_plimsoll(folder / f"without-{index}", "--from=-",
                              input=json.dumps(without(name, snapshot)))
        counts.decided_by[name] += len(pairs_that_fit(answers) ^ pairs_that_fit(others))


def disagreements_on(cluster, pod, answers, verdict):
    for name, node in by_name(cluster.nodes).items():
        code, detail = answers[name]
        if (code == FITS) != (name in verdict.nodes):
            yield (f"seed {cluster.seed}, {pod['metadata']['name']} on {name}\n"
                   f"  Plimsoll: {code} {detail}\n"
                   f"  scheduler: {FITS if name in verdict.nodes else 'refuses'}; "
                   f"{verdict.message}\n"
                   f"  pod: {json.dumps(pod)}\n  node: {json.dumps(node)}")


def test_the_scheduler_agrees(plane, tmp_path):
    counts, disagreements = RuleCounts(), []
    for seed, asked in enumerate(range(0, PODS, PODS_PER_CLUSTER), FIRST_SEED):
        cluster = Cluster(seed, min(PODS_PER_CLUSTER, PODS - asked))
        folder = tmp_path / f"seed-{seed}"
        answers, verdicts, snapshot = ask_both(plane, cluster, folder)
        count_inputs(counts, answers, snapshot, folder)
        for name, pod in by_name(cluster.probes).items():
            disagreements += disagreements_on(cluster, pod, answers[name], verdicts[name])
            counts.count(cluster, pod, {node: code for node, (code, _) in answers[name].items()})
    print(f"\n{counts.table()}")
    if disagreements:
        pytest.fail("\n\n".join([f"{len(disagreements)} disagreements, of which the first:",
                                 *disagreements[:MOST_SHOWN]]), pytrace=False)
    assert not counts.gaps(), "a rule was not exercised"
