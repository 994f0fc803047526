"""The stand-in does what other tests trust it to, and the program reads the result rightly."""
import subprocess
import sys
import time

import pytest

from stand_in import Cue, StandIn
from stand_in.api import path_of
from stand_in.cues import NEVER
from support.live import LiveCluster, wait_until_running
from support.live_managed import is_paused
from support.live_objects import V1BETA1, V1BETA2, group, openshift_group, pod
from support.program import ROOT
from support.server import wait_for


def names(items):
    return {item["metadata"]["name"] for item in items}


def instance_states(cluster, *flags):
    cluster.reconcile("--dry-run", *flags)
    return {node_group.split("/")[-1]: state for node_group, state
            in cluster.plimsoll.rows("SELECT node_group, state FROM instances")}


@pytest.mark.parametrize("dialect", ["v1beta2", "v1beta1", "openshift"])
def test_cues_show_as_instance_states(cluster, v1beta1_plane, dialect):
    cues = {"sound": Cue(), "slow": Cue(delay=600), "lost": Cue(never_register=True),
            "sick": Cue(never_ready=True), "broken": Cue(fail_to_create=True),
            "stuck": Cue(no_machines=True)}
    if dialect == "v1beta1":
        cluster = LiveCluster(v1beta1_plane, cluster.plimsoll)
    for name in cues:
        cluster.create(openshift_group(name, replicas=1) if dialect == "openshift" else group(
            name, api_version=V1BETA1 if dialect == "v1beta1" else V1BETA2, replicas=1))
    StandIn(cluster.api, cues).step()
    provider = "openshift" if dialect == "openshift" else "clusterapi"
    assert instance_states(cluster, f"--cloud-provider={provider}") == {
        "sound": "ready", "slow": "creating", "lost": "creating", "sick": "starting",
        "broken": "failed"}


def test_delayed_node_arrives(cluster):
    cluster.create(group("workers", replicas=1))
    started = time.monotonic()
    with StandIn(cluster.api, {"workers": Cue(delay=0.5)}):
        wait_for(lambda: cluster.api.items("v1", "Node"), "the node")
    assert time.monotonic() - started >= 0.5


@pytest.mark.parametrize("wrong", [False, True])
@pytest.mark.parametrize("declared", [group("workers", replicas=3),
                                      group("workers", "MachinePool", replicas=3),
                                      openshift_group("workers", replicas=3)],
                         ids=["deployment", "pool", "openshift"])
def test_marked_machine_goes_first_unless_cued(cluster, declared, wrong):
    workers = cluster.create(declared)
    stand_in = StandIn(cluster.api, {"workers": Cue(remove_wrong_machine=wrong)})
    stand_in.step()
    marked = cluster.api.items(workers["apiVersion"], "Machine")[1]
    annotation = workers["apiVersion"].split("/")[0] + "/delete-machine"
    cluster.api.patch(marked, {"metadata": {"annotations": {annotation: "now"}}})
    cluster.api.patch(workers, {"spec": {"replicas": 2}})
    stand_in.step()

    left = names(cluster.api.items(workers["apiVersion"], "Machine"))
    assert len(left) == 2 and left == names(cluster.api.items("v1", "Node"))
    assert (stand_in.removed != [marked["metadata"]["name"]]) == wrong


def test_evicted_pod_is_finished_off(cluster):
    cluster.create(group("workers", replicas=1))
    web = cluster.create(pod("web"))
    stand_in = StandIn(cluster.api)
    with stand_in:
        wait_until_running(cluster.plane)
    cluster.api.call("POST", f"{path_of(web)}/eviction",
                     {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "web"}})
    assert "deletionTimestamp" in cluster.api.get(web)["metadata"]
    stand_in.step()
    assert cluster.api.items("v1", "Pod") == []


def test_command_line(cluster):
    cluster.create(group("small", replicas=1))
    cluster.create(group("lost", replicas=1))
    subprocess.run([sys.executable, "-m", "stand_in", cluster.plane.kubeconfig,
                    "--once", "--cue=small:allocatable.cpu=3", "--cue=lost:never-register"],
                   cwd=ROOT / "tools", check=True)
    (node,) = cluster.api.items("v1", "Node")
    assert (node["status"]["capacity"]["cpu"], node["status"]["allocatable"]["cpu"]) == ("4", "3")


@pytest.mark.parametrize("declared, is_counted", [(group("workers", replicas=1), True),
                                                  (openshift_group("workers", replicas=1), False)],
                         ids=["clusterapi", "openshift"])
def test_deletion_lingers(fleet, declared, is_counted):
    (old,) = fleet.add_group(declared, Cue(linger=NEVER))
    for replicas in 0, 1:
        fleet.set_replicas(declared, replicas, "someone")
        fleet.step()
    assert fleet.machines()[old]["status"]["phase"] == "Deleting"
    assert (len(fleet.machines()), fleet.marks()) == (1 if is_counted else 2, {old: {"cordon"}})

    fleet.cues.clear()
    fleet.step()
    assert (fleet.stand_in.removed, len(fleet.nodes())) == ([old], 1)


def test_health_check_replaces_only_a_machine_with_no_node(fleet):
    running, lost = fleet.add_instances(group("workers", replicas=2), Cue(),
                                        Cue(never_register=True))
    fleet.cues.update(dict.fromkeys([running, lost], Cue(health_check=0)))
    fleet.step()
    assert len(fleet.machines()) == 2 and fleet.machines().keys() & {running, lost} == {running}


def test_replicas_arrive_late(fleet):
    workers = group("workers", replicas=1)
    machines = fleet.add_group(workers)
    fleet.cues["workers"] = Cue(lag=NEVER)
    for replicas in 0, 3:
        fleet.set_replicas(workers, replicas, "someone")
        fleet.step()
        assert list(fleet.machines()) == machines
    fleet.cues.clear()
    fleet.step()
    assert len(fleet.machines()) == 3


def test_paused_deployment_gets_no_first_machine_set(fleet):
    workers = group("workers", replicas=1)
    workers["spec"]["paused"] = True
    assert fleet.add_group(workers) == []
    assert not is_paused(fleet.api.get(workers))
