"""The whole way: the real scheduler refuses pods, a pass orders nodes, and the pods are bound."""
from stand_in import Cue, StandIn
from support.live import LiveCluster, add_waiting_pods, wait_until_running
from support.live_accounts import accounts_of
from support.live_objects import (CAPACITY, V1BETA1, group, group_id, machine_template,
                                  openshift_group, pod, pods)


def grow_and_fill(cluster, nodes_of_group, *flags, cues=None, management=None):
    """Checks that the groups grow to these sizes once, however many passes follow."""
    groups = (management or cluster.plane).api
    expected = sorted((group_id(each), nodes, "done") for each, nodes in nodes_of_group)

    def reconcile_and_check():
        cluster.reconcile(*flags)
        assert sorted(cluster.decisions()) == expected
        for each, nodes in nodes_of_group:
            assert groups.get(each)["spec"]["replicas"] == nodes

    reconcile_and_check()
    reconcile_and_check()  # Nothing has answered the order yet.

    slow = {each["metadata"]["name"]: Cue(never_register=True) for each, _ in nodes_of_group}
    StandIn(cluster.api, slow | (cues or {}), groups).step()
    reconcile_and_check()  # There are Machines, but no Nodes.

    with StandIn(cluster.api, cues, groups):
        running = wait_until_running(cluster.plane)
    reconcile_and_check()

    assert len({each["spec"]["nodeName"] for each in running}) == sum(row[1] for row in expected)
    assert cluster.plimsoll.rows("SELECT pod FROM pod_verdicts WHERE last_run IS NULL") == []
    for each, _ in nodes_of_group:
        assert cluster.template(group_id(each), "cpu")[1] == "live-node"


def test_machine_deployment(cluster):
    workers = cluster.create(group("workers"))
    add_waiting_pods(cluster.plane, pods(5))
    grow_and_fill(cluster, [(workers, 3)])


def test_openshift_machine_set_with_only_the_old_keys(cluster):
    workers = cluster.create(openshift_group("workers", cpu="8", memory_mb="16384"))
    add_waiting_pods(cluster.plane, pods(5, cpu="100m", memory="8Gi", pool="workers"))
    grow_and_fill(cluster, [(workers, 3)], "--cloud-provider=openshift")
    assert cluster.plimsoll.rows(
        "SELECT value, source_key FROM template_sources WHERE field = 'memory' AND first_run = 1"
    ) == [(16 * 2**30, "machine.openshift.io/memoryMb")]


def test_v1beta1(v1beta1_plane, plimsoll):
    cluster = LiveCluster(v1beta1_plane, plimsoll)
    workers = cluster.create(group("workers", api_version=V1BETA1))
    add_waiting_pods(cluster.plane, pods(5))
    grow_and_fill(cluster, [(workers, 3)])


def test_one_pass_grows_a_machine_set_and_pools_with_and_without_machines(cluster):
    machine_set = cluster.create(group("set", "MachineSet"))
    pool = cluster.create(group("pool", "MachinePool"))
    bare_pool = cluster.create(group("bare", "MachinePool"))
    add_waiting_pods(cluster.plane, pods(1, "a", pool="set") + pods(3, "b", pool="pool") +
                     pods(5, "c", pool="bare"))
    grow_and_fill(cluster, [(machine_set, 1), (pool, 2), (bare_pool, 3)],
                  cues={"bare": Cue(machineless=True)})


def test_infrastructure_template_gives_capacity_and_architecture(cluster):
    cluster.create(machine_template("arm", capacity={"cpu": "8", "memory": "32Gi"},
                                    nodeInfo={"architecture": "arm64", "operatingSystem": "linux"}))
    arm = cluster.create(group("arm", cpu=None, memory=None))
    cluster.create(group("amd"))
    add_waiting_pods(cluster.plane, pods(6, nodeSelector={"kubernetes.io/arch": "arm64"}))
    grow_and_fill(cluster, [(arm, 2)])
    assert cluster.plimsoll.rows(
        "SELECT value, source FROM template_sources WHERE node_group = ? AND field = 'cpu' "
        "AND first_run = 1", group_id(arm)) == [(8000, "infrastructure-template")]


def test_separate_management_cluster(cluster, v1beta1_plane):
    workers = v1beta1_plane.create(group("workers", api_version=V1BETA1))
    decoy = cluster.create(group("decoy"))
    add_waiting_pods(cluster.plane, pods(5))
    grow_and_fill(cluster, [(workers, 3)],
                  f"--cloud-config={accounts_of(v1beta1_plane).kubeconfig}",
                  management=v1beta1_plane)
    assert cluster.replicas(decoy) == 0


def test_tainted_gpu_group_takes_only_the_pods_that_tolerate_it(cluster):
    """If the device were known as a GPU, a pass would wait 30 s for more such pods."""
    plain = cluster.create(group("plain", cpu="2"))
    cluster.create(machine_template("gpu", capacity={"example.com/npu": "1"}))
    gpu = cluster.create(group("gpu", annotations={CAPACITY + "taints": "gpu=yes:NoSchedule"}))
    trainers = pods(2, "train", tolerations=[{"key": "gpu", "operator": "Exists"}])
    for each in trainers:
        each["spec"]["containers"][0]["resources"]["limits"] = {"example.com/npu": "1"}
    add_waiting_pods(cluster.plane, trainers + [pod("web")])
    grow_and_fill(cluster, [(plain, 1), (gpu, 2)])


def test_nodes_smaller_than_declared_correct_the_template(cluster):
    workers = cluster.create(group("workers"))
    stand_in = StandIn(cluster.api, {"workers": Cue(allocatable={"cpu": "2500m"})})
    add_waiting_pods(cluster.plane, pods(4))
    cluster.reconcile()
    stand_in.step()
    cluster.reconcile()
    with stand_in:
        wait_until_running(cluster.plane)
    assert cluster.decisions() == [(group_id(workers), 2, "done")] * 2
    assert cluster.template(group_id(workers), "allocatable:cpu") == (2500, "live-node")

    cluster.plane.clear(("v1", "Pod"))
    cluster.api.patch(workers, {"spec": {"replicas": 0}})
    stand_in.step()
    cluster.reconcile()
    assert cluster.template(group_id(workers), "allocatable:cpu") == (2500, "remembered-node")
