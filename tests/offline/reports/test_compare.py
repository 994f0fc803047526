"""Dry runs beside another autoscaler: each class and reason of the comparison, and the command."""
import csv
import json
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support.objects import mig_flags, time_at
from support.objects.gce import group_url
from support.program import ROOT, SANITIZED

from .peer import (HARD_TAINT, SOFT_TAINT, Shadow, compared, order_events, refusal_event, resized,
                   told)

A = "MachineDeployment/fleet/a"
LARGE = {"capacity": {"cpu": 16, "memory": "64Gi"}}
FOUR_PODS = {"web": {"pending": 4, "cpu": 2}}  # two to a node of the usual size


@pytest.fixture
def shadow(tmp_path):
    return Shadow(tmp_path)


@pytest.fixture(scope="module")
def first_of_empty(tmp_path_factory):
    shadow = Shadow(tmp_path_factory.mktemp("empty"))
    shadow.at("0", groups={"a": {}})
    return shadow


@pytest.fixture(scope="module")
def first_of_idle(tmp_path_factory):
    shadow = Shadow(tmp_path_factory.mktemp("idle"))
    shadow.flags = ("--scale-down-unneeded-time=2m",)
    shadow.at("0", groups={"a": {"nodes": {"busy": {}, "spare": {}}}},
              workloads={"web": {"cpu": 3, "running": {"busy": 1, "spare": 1}}})
    shadow.at("1m", workloads={"web": {"running": {"spare": None}}})
    return shadow


@pytest.fixture
def empty(first_of_empty, tmp_path):
    """One pass has seen an empty group."""
    return first_of_empty.copy_to(tmp_path)


@pytest.fixture
def idle(first_of_idle, tmp_path):
    """`spare` is unneeded from 1m on, and so due at 3m."""
    return first_of_idle.copy_to(tmp_path)


def without(*nodes, left, **options):
    return {"a": resized(left, nodes=dict.fromkeys(nodes), **options)}


def tainted(node, taint=HARD_TAINT):
    return {"a": {"nodes": {node: {"taints": [taint]}}}}


# Increases

def test_an_order_that_came_before_any_pass_saw_the_pods_is_taken_back_and_planned(empty):
    empty.at("1m", groups={"a": resized(2)}, workloads=FOUR_PODS)
    assert empty.verdicts() == ["same same-order a 2 2 peer"]
    assert empty.only("evidence") == "field manager cluster-autoscaler"
    assert empty.plimsoll.rows("SELECT * FROM decisions") == []
    assert empty.plimsoll.rows("SELECT DISTINCT reason FROM pod_verdicts") == [
        ("fits-upcoming-node",)]
    empty.plimsoll.check_record()


def test_pods_that_already_run_on_the_new_nodes_wait_again_but_daemons_do_not(shadow):
    shadow.at("0", groups={"a": {"nodes": {"old": {}}}},
              workloads={"web": {"cpu": "1500m", "running": {"old": 2}}},
              daemonsets={"agent": {"cpu": "900m", "running": {"old": 1}}})
    shadow.plimsoll.program = SANITIZED
    shadow.at("1m", groups={"a": resized(3, nodes={"n1": {"created": "20s"},
                                                   "n2": {"created": "20s"}})},
              workloads={"web": {"running": {"n1": 2, "n2": 2}}},
              daemonsets={"agent": {"running": {"n1": 1, "n2": 1}}})
    assert shadow.verdicts() == ["same same-order a 2 2 peer"]
    assert "4 pending pods" in shadow.only("detail")


def test_the_trial_learns_no_template_from_the_nodes_that_it_takes_back(shadow):
    shadow.at("0", groups={"a": {"capacity": {"maxPods": 110}}})
    shadow.at("1m", groups={"a": resized(1, nodes={"n1": {"created": "20s"}})},
              workloads={"web": {"running": {"n1": 2}}})
    assert shadow.verdicts() == ["only-peer no-template a 1 0 peer"]


def test_a_plan_that_the_peer_follows_is_one_row(empty):
    empty.at("1m", workloads=FOUR_PODS)
    assert empty.verdicts() == ["unclear too-early a 0 2 -"]
    empty.at("2m", groups={"a": resized(2)})
    assert empty.verdicts() == ["same same-order a 2 2 peer"]


def test_a_plan_that_the_peer_follows_late_differs_in_time(empty):
    empty.at("1m 3m", workloads=FOUR_PODS)
    empty.at("4m", groups={"a": resized(2)})
    assert empty.verdicts() == ["other-time peer-later a 2 2 peer"]
    assert "at least 120 s before" in empty.only("detail")


def test_groups_that_the_peer_grows_one_loop_after_another_are_judged_together(shadow):
    shadow.at("0", groups={"a": {"zone": "x"}, "b": {"zone": "y"}})
    shadow.at("10s", groups={"a": resized(2)}, workloads={
        name: {"pending": 2, "cpu": 3, "selector": {"topology.kubernetes.io/zone": name}}
        for name in "xy"})
    shadow.at("20s", groups={"b": resized(2)})
    assert shadow.verdicts() == ["same same-order a 2 2 peer", "same same-order b 2 2 peer"]


def test_pods_that_came_after_an_order_are_not_held_against_it(empty):
    empty.at("1m", groups={"a": resized(1)}, workloads=FOUR_PODS)
    assert empty.verdicts() == ["unclear too-early a 1 2 peer"]
    empty.at("2m", groups={"a": resized(2)})
    assert empty.verdicts() == ["same same-order a 2 2 peer"]


def test_nor_are_pods_too_new_for_the_real_plan(empty):
    empty.at("1m", groups={"a": resized(2)},
             workloads=FOUR_PODS | {"late": {"pending": 1, "created": "59s"}})
    empty.at("2m", groups={"a": resized(3)})
    assert empty.verdicts() == ["same same-order a 3 3 peer"]


def test_orders_that_leave_nothing_wanting_are_judged_apart(empty):
    empty.at("1m", groups={"a": resized(2)}, workloads=FOUR_PODS)
    empty.at("2m", groups={"a": resized(3)}, workloads={"web": {"pending": 6}})
    assert empty.verdicts() == ["same same-order a 2 2 peer", "same same-order a 1 1 peer"]


@pytest.mark.parametrize("ordered, flags, expected, words", [
    (3, [], "other-count packing a 3 2 peer", "need 2 nodes"),
    (1, [], "other-count peer-left-pods a 1 2 peer", "it still wanted 1 more"),
    (2, ["--max-nodes-total=1"], "other-count cluster-limit a 2 1 peer", "for pod default/web-"),
    (2, ["--new-pod-scale-up-delay=2h"], "only-peer new-pod-delay a 2 0 peer", "scale-up delay")])
def test_another_count_comes_with_its_cause(empty, ordered, flags, expected, words):
    empty.at("1m 2m" if ordered < 2 else "1m", *flags, groups={"a": resized(ordered)},
             workloads=FOUR_PODS)
    assert empty.verdicts() == [expected]
    assert words in empty.only("detail")


def test_another_group_comes_with_the_steps_of_the_expanders(shadow):
    shadow.at("0", groups={"a": {}, "b": LARGE})
    shadow.at("1m", "--expander=least-nodes", groups={"a": resized(2)}, workloads=FOUR_PODS)
    assert shadow.verdicts() == ["other-group expander a 2 1 peer"]
    assert shadow.only("instead") == "b"
    assert shadow.only("detail").endswith("choice lost at least-nodes, with 2 against 1")
    (row,) = compared(shadow.plimsoll)["comparisons"]
    assert [(step["node_group"][-1], step["score"], step["kept"])
            for step in row["expander_steps"]] == [("a", 2, 0), ("b", 1, 1)]


def test_a_tie_is_told_from_a_preference(tmp_path_factory):
    found = []
    for chosen in "ab":
        shadow = Shadow(tmp_path_factory.mktemp("tie"))
        shadow.at("0", "--seed=1", groups={"a": {}, "b": {}})
        shadow.at("1m", "--seed=1", groups={chosen: resized(2)}, workloads=FOUR_PODS)
        found.append(shadow.only("class || ' ' || reason"))
    assert sorted(found) == ["other-group tie", "same same-order"]


def test_a_group_that_plimsoll_cannot_use_comes_with_its_refusal(shadow):
    shadow.at("0", groups={"a": {"capacity": {"cpu": 1, "memory": "1Gi"}}, "b": {}})
    shadow.at("1m", groups={"a": resized(2)}, workloads=FOUR_PODS)
    assert shadow.verdicts() == ["other-group insufficient-resource a 2 2 peer"]


def test_a_pod_that_has_long_fitted_nowhere_explains_no_order(shadow):
    shadow.at("0", groups={"a": {}}, workloads={"stuck": {"pending": 1, "cpu": 64}})
    shadow.at("1m", groups={"a": resized(3)}, workloads=FOUR_PODS)
    assert shadow.verdicts() == ["other-count packing a 3 2 peer"]


def test_an_order_that_plimsoll_would_share_out_is_a_split(shadow):
    shadow.flags = ("--balance-similar-node-groups",)
    shadow.at("0", groups={"a": {}, "b": {}})
    shadow.at("1m", groups={"a": resized(2)}, workloads=FOUR_PODS)
    assert shadow.verdicts() == ["other-count split a 2 2 peer"]


def test_an_order_for_pods_that_no_pass_saw_is_not_judged(empty):
    empty.at("1m", groups={"a": resized(2)})
    assert empty.verdicts() == ["unclear no-pods-seen a 2 0 peer"]


def test_an_order_in_a_long_gap_is_not_judged(empty):
    empty.at("1h", groups={"a": resized(2)}, workloads=FOUR_PODS)
    assert empty.verdicts() == ["unclear gap a 2 2 peer"]


def test_a_repeated_plan_is_one_row_and_takes_the_peers_own_reason(empty):
    empty.at("1m 2m 3m", workloads=FOUR_PODS)
    assert empty.verdicts() == ["only-plimsoll peer-silent a 0 2 -"]
    empty.at("4m", objects={"refusal": refusal_event("web-0", time_at("1m"))})
    empty.at("5m", objects={"refusal": None}, workloads={"web": None})
    assert empty.verdicts() == ["only-plimsoll peer-refuses a 0 2 -"]
    assert "did not in 180 s" in empty.only("detail")
    assert "in backoff after failed scale-up" in empty.only("detail")


def test_a_plan_whose_pods_go_at_once_is_not_judged(empty):
    empty.at("1m", workloads=FOUR_PODS)
    empty.at("2m", workloads={"web": None})
    assert empty.verdicts() == ["unclear brief a 0 2 -"]


def test_a_standing_difference_does_not_spoil_an_agreement_elsewhere(shadow):
    shadow.at("0 1m", groups={"a": {}, "b": {"capacity": {"cpu": 64, "memory": "8Gi"}}},
              workloads={"huge": {"pending": 1, "cpu": 64}})
    shadow.at("2m", groups={"a": resized(2)}, workloads={"web": {"pending": 2, "memory": "9Gi"}})
    assert shadow.verdicts() == ["only-plimsoll peer-silent b 0 1 -", "same same-order a 2 2 peer"]


# Who wrote

def test_a_persons_resize_is_not_the_peers_even_if_pods_wait_for_it(empty):
    empty.at("1m", groups={"a": resized(2, "kubectl")}, workloads=FOUR_PODS)
    assert empty.verdicts() == ["not-peer other-writer a 2 0 other"]
    assert empty.only("detail").startswith("the field manager kubectl grew")


@pytest.mark.parametrize("last_writer, rest", [
    ("argocd-controller", "not-peer other-writer a 3 0 other"),
    ("cluster-autoscaler", "unclear unknown-writer a 3 0 unknown")])
def test_events_tell_the_peers_part_of_an_increase(empty, last_writer, rest):
    sizes = (0, 2) if last_writer.startswith("argo") else (3, 5)
    empty.at("1m", groups={"a": resized(5, last_writer)},
             objects=order_events(A, *sizes, time_at("30s")),
             workloads={"web": {"pending": 10, "cpu": 2}})
    assert sorted(empty.verdicts()) == sorted(["same same-order a 2 2 peer", rest])


@pytest.mark.parametrize("events", [
    order_events(A, 0, 2, time_at("-10m")), order_events(A, 0, 2, time_at("30s"), source="other")])
def test_an_old_or_foreign_event_proves_nothing(empty, events):
    empty.at("1m", groups={"a": resized(2, None)}, workloads=FOUR_PODS, objects=events)
    assert empty.verdicts() == ["same same-order a 2 2 unknown"]
    result = compared(empty.plimsoll)
    assert (result["same"], result["not_judged"]) == (0, 1)


def test_an_order_for_a_group_that_plimsoll_does_not_know_shows_once(empty):
    empty.at("1m 2m", nodes={"stranger": {}},
             objects=order_events("MachineDeployment/other/b", 0, 1, time_at("10s")))
    assert empty.verdicts() == ["only-peer no-node-group b 1 0 peer"]


def test_on_gce_events_name_the_writer(shadow):
    migs = {"pool": {"nodes": {"pool-1": {}}}}
    shadow.flags = (*mig_flags(migs), "--scale-down-unneeded-time=1m",
                    "--scale-down-delay-after-add=0s")
    shadow.at("0", migs=migs, workloads={"web": {"cpu": "700m", "running": {"pool-1": 1}}})
    shadow.at("1m", migs={"pool": {"nodes": {"pool-2": {"created": "50s"}}}},
              workloads={"web": {"running": {"pool-2": 1}}},
              objects=order_events(group_url("pool"), 1, 2, time_at("10s")))
    shadow.at("2m", workloads={"web": {"running": {"pool-2": None}}})
    shadow.at("3m", migs={"pool": {"nodes": {"pool-2": None}}},
              objects=told("ScaleDownEmpty", 'Scale-down: removing empty node "pool-2"', "2m55s"))
    shadow.at("4m", migs={"pool": {"nodes": {"pool-1": None}}}, workloads={"web": None})
    assert shadow.verdicts() == ["same same-order pool 1 1 peer",
                                 "same same-removal pool-2 -1 -1 peer",
                                 "unclear unknown-writer pool-1 -1 0 unknown"]


# Removals

@pytest.mark.parametrize("passes, removed_at, expected", [
    ("2m", "3m", "same same-removal"), ("3m", "4m", "same same-removal"),
    ("3m 5m", "6m", "other-time peer-later"), ("", "1m10s", "other-time peer-sooner")])
def test_a_removal_is_judged_by_plimsolls_own_timer(idle, passes, removed_at, expected):
    idle.at(passes)
    idle.at(removed_at, groups=without("spare", left=1))
    assert idle.verdicts() == [f"{expected} spare -1 -1 peer"]


def test_a_drain_counts_once_from_its_taint_to_the_end_of_its_node(idle):
    idle.at("2m")
    idle.at("3m", groups=tainted("spare"))
    idle.at("4m", groups={"a": resized(1, None, nodes={"spare": {"deleted": "3m30s"}})})
    idle.at("5m", groups={"a": {"nodes": {"spare": None}}})
    assert idle.verdicts() == ["same same-removal spare -1 -1 peer"]
    assert idle.only("evidence") == "taint"
    idle.plimsoll.check_record()


def test_a_node_that_plimsoll_keeps_comes_with_its_verdict(idle):
    idle.at("2m", groups=tainted("busy"))
    assert idle.verdicts() == ["only-peer utilization busy -1 0 peer"]
    assert "75% of its CPU, above the threshold of 50%" in idle.only("detail")


def test_a_verdict_that_is_older_than_the_timer_is_not_held_against_the_peer(idle):
    idle.at("5m", groups=without("busy", left=1), workloads={"web": None})
    assert idle.verdicts()[0] == "unclear between-passes busy -1 0 peer"


def test_a_node_that_was_unneeded_before_the_first_pass_has_no_timer_to_judge_by(shadow):
    shadow.at("0", groups={"a": {"nodes": {"spare": {}}}})
    shadow.at("1m", groups=without("spare", left=0))
    assert shadow.verdicts() == ["unclear clock-started-late spare -1 -1 peer"]


def test_of_two_nodes_that_cannot_both_go_each_side_may_pick_another(shadow):
    shadow.flags = ("--scale-down-unneeded-time=2m",)
    shadow.at("0 3m", groups={"a": {"nodes": {"n1": {}, "n2": {}}}},
              workloads={"web": {"running": {"n1": 1, "n2": 1}}})
    shadow.at("4m", groups=tainted("n2"))
    assert shadow.verdicts() == ["other-node either-node n2 -1 -1 peer"]
    assert shadow.only("instead") == "n1"


def test_a_node_that_only_waited_for_its_turn_agrees(shadow):
    shadow.flags = ("--scale-down-unneeded-time=1m", "--max-scale-down-parallelism=1")
    shadow.at("0 1m", groups={"a": {"nodes": {"n1": {}, "n2": {}}}})
    shadow.at("2m", groups=without("n1", "n2", left=0))
    assert shadow.verdicts() == [f"same same-removal {node} -1 -1 peer" for node in ("n1", "n2")]


def test_a_removal_that_the_peer_does_not_make_says_whether_it_means_to(idle):
    idle.at("3m 4m")
    assert idle.verdicts() == ["only-plimsoll peer-silent spare 0 -1 -"]
    idle.at("5m", groups=tainted("spare", SOFT_TAINT))
    assert idle.verdicts() == ["only-plimsoll peer-waits spare 0 -1 -"]


def test_the_peers_order_starts_the_cooldown_that_a_dry_run_lacks(idle):
    idle.at("2m", groups={"b": LARGE})
    idle.at("2m30s 5m 12m", groups={"b": resized(1)},
            workloads={"big": {"pending": 1, "cpu": 9}})
    assert idle.plimsoll.rows("SELECT node FROM decisions") == [("spare",)]
    assert idle.verdicts() == ["same same-order b 1 1 peer"]
    idle.at("13m", groups=without("spare", left=1))
    assert idle.verdicts()[1:] == ["same same-removal spare -1 -1 peer"]


def test_a_node_that_is_lost_or_replaced_was_removed_by_nobody(idle):
    idle.at("2m", groups={"a": resized(2, nodes={"spare": None, "new": {"created": "90s"}})})
    assert idle.verdicts() == []


def test_a_node_that_is_lost_as_the_peer_removes_another_is_not_put_down_to_it(idle):
    idle.at("2m")
    idle.at("3m", groups=without("busy", "spare", left=1), workloads={"web": None},
            objects=told("ScaleDown", "Scale-down: node spare removed with drain", "2m50s"))
    assert idle.verdicts() == ["same same-removal spare -1 -1 peer"]


def test_a_persons_removal_is_not_the_peers(idle):
    idle.at("2m", groups=without("spare", left=1, by="kubectl"))
    assert idle.verdicts() == ["not-peer other-writer spare -1 -1 other"]


def test_a_lower_target_with_no_node_to_show_for_it_is_not_judged(idle):
    idle.at("2m", groups={"a": resized(1)})
    assert idle.verdicts() == ["unclear no-node-seen a -1 0 peer"]


@pytest.mark.parametrize("passes, given_up_at, left, expected", [
    ("14m", "15m", 0, "same same-removal a -2 -2 peer"),
    ("15m", "16m", 1, "other-count repair-count a -1 -2 peer"),
    ("", "1m", 0, "unclear between-passes a -2 0 peer")])
def test_places_that_no_node_came_for(shadow, passes, given_up_at, left, expected):
    shadow.at(f"0 {passes}", groups={"a": {"replicas": 2}})
    shadow.at(given_up_at, groups={"a": resized(left, None)}, objects=told(
        "ScaleUpTimedOut", f"Nodes added to group {A} failed to register within 15m2s",
        given_up_at))
    assert shadow.verdicts()[0] == expected


# The record and the command

@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """An agreement at 1m, a difference at 2m, and a person's change at 3m."""
    shadow = Shadow(tmp_path_factory.mktemp("day"))
    shadow.at("0", groups={"a": {}})
    shadow.at("1m", groups={"a": resized(2)}, workloads=FOUR_PODS)
    shadow.at("2m", groups={"a": resized(5)}, workloads={"web": {"pending": 6}})
    shadow.at("3m", groups={"a": resized(6, "kubectl\x1b[2J")})
    shadow.plimsoll.program = SANITIZED
    return shadow


def test_the_table_starts_with_a_summary_and_lists_what_differs(day):
    assert day.plimsoll.run("compare").stdout == """\
4 dry runs from 2026-03-01T12:00:00Z to 2026-03-01T12:03:00Z; the longest wait for one was 1m.
Plimsoll and the peer: 1 the same, 1 different, 1 not judged.

CLASS        KIND      REASON        WRITER  COUNT  SEEN_DELTA  PLANNED_DELTA
same         scale-up  same-order    peer    1      2           2
other-count  scale-up  packing       peer    1      3           1
not-peer     scale-up  other-writer  other   1      1           0

Differences:
2026-03-01 12:02:00  run 3  other-count [packing]
  the peer grew MachineDeployment/fleet/a by 3; Plimsoll would have grown it by 1: 2 pending \
pods, such as default/web-4, need 1 node of 4 CPUs and 16Gi; no other group could help

Not judged:
2026-03-01 12:03:00  run 4  not-peer [other-writer]
  the field manager kubectl\\x1b[2J grew MachineDeployment/fleet/a by 1; that is not the peer
"""


def test_json_csv_and_a_stock_shell_give_the_same_rows(day):
    rows = compared(day.plimsoll)["comparisons"]
    shell = subprocess.run(
        ["sqlite3", "-readonly", "-json", day.db, "SELECT * FROM comparisons ORDER BY first_run"],
        capture_output=True, text=True, check=True)
    assert json.loads(shell.stdout) == rows and len(rows) == 3
    table = csv.DictReader(day.plimsoll.run("compare", "--output=csv").stdout.splitlines())
    assert [(line["first_run"], line["class"]) for line in table] == [
        (str(row["first_run"]), row["class"]) for row in rows]


def test_a_period_selects_by_when_a_change_was_seen(day):
    assert day.verdicts(f"--since={time_at('2m')}", f"--until={time_at('2m30s')}") == [
        "other-count packing a 3 1 peer"]


@pytest.mark.parametrize("flags, words", [
    ([f"--since={time_at('1h')}"], "no dry run to compare in that period: the file covers runs 1"),
    ([f"--since={time_at('2m')}", f"--until={time_at('1m')}"], "--since is later than --until")])
def test_a_period_without_dry_runs_is_refused(day, flags, words):
    assert words in day.plimsoll.run("compare", *flags, status=2).stderr


def test_nothing_to_compare_is_not_called_agreement(empty):
    assert "nothing to judge by" in empty.plimsoll.run("compare").stdout


def test_the_pass_after_a_change_adds_only_its_run(idle):
    idle.at("2m", groups={"b": LARGE})
    idle.at("2m10s", groups=without("spare", left=1) | {"b": resized(1)},
            workloads={"big": {"pending": 2, "cpu": 9}})
    before = idle.plimsoll.dump()
    idle.at("2m20s")
    assert {table for table, rows in idle.plimsoll.dump().items() if rows != before[table]} <= {
        "run_log", "run_end_log", "pass_log", "seal_log", "seal_tags", "chain_head"}


def test_a_prune_drops_old_rows_and_keeps_a_plan_that_still_stands(empty):
    empty.at("1m", groups={"a": resized(2, nodes={"n1": {}, "n2": {}})},
             workloads={"old": {"cpu": 4, "running": {"n1": 1, "n2": 1}}})
    empty.at("2m 1d 2d", workloads=FOUR_PODS)
    empty.plimsoll.run("prune", "--retain=1d")
    empty.plimsoll.check_record()
    assert empty.verdicts() == ["only-plimsoll peer-silent a 0 2 -"]


def test_a_period_has_the_plans_that_began_before_it_and_still_stood(empty):
    empty.at("1m 3m", workloads=FOUR_PODS)
    empty.at("4m", workloads={"web": None})
    assert empty.verdicts(f"--since={time_at('3m')}") == ["only-plimsoll peer-silent a 0 2 -"]
    assert empty.verdicts(f"--since={time_at('4m')}") == []


def repeat_history(db, times):
    """Appends copies of the runs and their findings, an hour apart."""
    db.executescript(f"""
        DROP TRIGGER finding_starts;
        CREATE TEMP TABLE copies AS
        WITH RECURSIVE counted (n) AS (
            SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < {times})
        SELECT n, 1000 * n AS shift FROM counted;
        INSERT INTO run_log SELECT run_id + shift, started_at + 3600 * n, mode, version, config_id
        FROM run_log, copies;
        INSERT INTO pass_log SELECT run_id + shift, seed FROM pass_log, copies;
        INSERT INTO dry_plan_log SELECT run_id + shift, digest FROM dry_plan_log, copies;
        INSERT INTO document_log
        SELECT document_id + shift, 0,
               json_replace(body, '$.since_run', (body ->> 'since_run') + shift)
        FROM document_log, copies;
        INSERT INTO finding_log
        SELECT finding_id + shift, first_run + shift, topic, object_id, document_id + shift
        FROM finding_log, copies;
        INSERT INTO finding_end_log SELECT finding_id + shift, ending_run + shift
        FROM finding_end_log, copies;
        REPLACE INTO current_findings
        SELECT topic, object_id, document_id, finding_id, first_run FROM finding_log
        WHERE finding_id NOT IN (SELECT finding_id FROM finding_end_log)""")


def test_the_cost_of_the_view_is_in_proportion_to_the_history(shadow):
    shadow.flags = ("--scale-down-unneeded-time=1m", "--scale-down-delay-after-add=0s")
    shadow.at("0 1m 2m", groups={"a": {"nodes": {"n1": {}, "n2": {}}}, "b": LARGE},
              workloads={"web": {"running": {"n1": 1, "n2": 1}}})
    shadow.at("3m 4m", groups=tainted("n2"), workloads={"big": {"pending": 1, "cpu": 9}})
    shadow.at("5m", groups={"b": resized(1)})
    shadow.at("6m 7m", workloads={"big": {"pending": 2}})
    shadow.at("8m", groups={"b": resized(5, "kubectl")})

    def steps(times):
        counted = []
        with closing(sqlite3.connect(shadow.db)) as db, closing(sqlite3.connect("")) as copy:
            db.backup(copy)
            repeat_history(copy, times)
            copy.set_progress_handler(lambda: counted.append(1), 100)
            assert len(copy.execute("SELECT * FROM comparisons").fetchall()) == 4 * (times + 1)
        return len(counted)
    assert steps(200) < 4.2 * steps(50)


def test_the_manual_explains_every_class_and_reason():
    view = (ROOT / "schema" / "95-shadow.sql").read_text().partition("CREATE VIEW comparisons")[2]
    codes = set(re.findall(r"'([a-z]+(?:-[a-z]+)+|same|unclear|gap|tie|split|packing|brief)'",
                           view))
    known = "".join((ROOT / "docs" / page).read_text()
                    for page in ("guide/migrate.md", "reference/database.md"))
    assert {code for code in codes if f"`{code}`" not in known} == {"dry-idle", "outside-change"}
