"""Which of a real server's objects become node groups."""
import pytest

from crds import CLUSTER_API, crds_in
from support.live_objects import CAPACITY, V1BETA1, group, group_id, openshift_group, priorities


def node_groups(cluster):
    return sorted(row[0] for row in cluster.plimsoll.rows("SELECT node_group FROM node_groups"))


def test_capi_group_names_another_api_group(waiting):
    waiting.plane.install_crds([
        crds_in(CLUSTER_API)[name].replace("cluster.x-k8s.io", "machines.example.org")
        for name in ("machines", "machinesets")])
    ours = waiting.create(group("ours", "MachineSet", "machines.example.org/v1beta2"))
    waiting.create(group("theirs"))
    waiting.reconcile(env={"CAPI_GROUP": "machines.example.org"},
                      kubeconfig=waiting.plane.kubeconfig)  # No shipped role knows that group.
    assert node_groups(waiting) == [group_id(ours)]
    assert waiting.replicas(ours) == 3


def test_capi_group_can_name_the_machine_api(waiting):
    workers = waiting.create(openshift_group("workers"))
    waiting.reconcile(env={"CAPI_GROUP": "machine.openshift.io"})
    assert waiting.replicas(workers) == 3


@pytest.mark.parametrize("env, version",
                         [({}, "v1beta2"), ({"CAPI_VERSION": "v1beta1"}, "v1beta1")])
def test_version_is_capi_version_or_else_the_preferred_one(waiting, env, version):
    workers = waiting.create(group("workers"))
    requests = waiting.plane.audit()
    waiting.reconcile(env=env)
    assert waiting.replicas(workers) == 3
    assert {event["objectRef"]["apiVersion"] for event in requests()
            if event.get("objectRef", {}).get("apiGroup") == "cluster.x-k8s.io"} == {version}


@pytest.mark.parametrize("env", [{"CAPI_GROUP": "absent.example.org"}, {"CAPI_VERSION": "v9"}])
def test_api_that_is_not_served_fails_the_pass(waiting, env):
    workers = waiting.create(group("workers"))
    result = waiting.reconcile(env=env, status=1)
    assert next(iter(env.values())) in result.stderr and "404" in result.stderr
    assert waiting.replicas(workers) == 0


@pytest.mark.parametrize("specs, expected", [
    (["namespace=other"], ["other/c"]),
    (["clusterName=main"], ["fleet/a", "fleet/b"]),
    (["namespace=fleet,tier=spot"], ["fleet/b"]),
    (["namespace=other", "namespace=fleet,tier=spot"], ["fleet/b", "other/c"]),
    (["namespace=other,clusterName=main"], []),
])
def test_auto_discovery(waiting, specs, expected):
    waiting.create(group("a"))
    waiting.create(group("b", labels={"tier": "spot"}))
    waiting.create(group("c", namespace="other", cluster="edge", labels={"tier": "spot"}))
    waiting.create(group("unbounded", maximum=0))
    waiting.reconcile("--dry-run", *(f"--node-group-auto-discovery=clusterapi:{spec}"
                                     for spec in specs))
    assert node_groups(waiting) == [f"MachineDeployment/{name}" for name in expected]


def test_several_clusters_are_refused_with_a_flag_that_selects_one(waiting):
    edge = waiting.create(group("a", cluster="edge"))
    main = waiting.create(group("b", cluster="main"))
    refusal = waiting.reconcile(status=2).stderr
    assert "fleet/edge" in refusal and "fleet/main" in refusal
    assert (waiting.replicas(edge), waiting.replicas(main)) == (0, 0)

    waiting.reconcile(next(word for word in refusal.split() if word.startswith("--node-group-")))
    assert (waiting.replicas(edge), waiting.replicas(main)) == (3, 0)


def test_paused_and_broken_groups_hold_up_no_other(waiting):
    waiting.create(group("paused", annotations={"cluster.x-k8s.io/paused": ""}))
    waiting.create(group("bounds", minimum=5, maximum=2))
    waiting.create(group("typo", annotations={CAPACITY + "memory": "16 gigs"}))
    sound = waiting.create(group("sound", maximum=2))
    result = waiting.reconcile()
    assert waiting.decisions() == [(group_id(sound), 2, "done")]
    assert "fleet/bounds" in result.stderr and "16 gigs" in result.stderr


def test_priorities_come_from_the_config_map(waiting):
    waiting.create(group("snug"))
    preferred = waiting.create(group("preferred", cpu="64"))
    waiting.create(priorities("10: ['.*']\n50: ['.*preferred']\n", "autoscaler"))
    waiting.reconcile("--expander=priority,least-waste", "--namespace=autoscaler")
    assert waiting.decisions() == [(group_id(preferred), 1, "done")]


def test_database_is_bound_to_its_first_cluster(waiting, v1beta1_plane):
    elsewhere = v1beta1_plane.create(group("workers", api_version=V1BETA1))
    waiting.reconcile()
    before = waiting.plimsoll.dump()

    refusal = waiting.reconcile(kubeconfig=v1beta1_plane.kubeconfig, status=2).stderr
    assert v1beta1_plane.api.call("GET", "/api/v1/namespaces/kube-system")["metadata"]["uid"] \
        in refusal
    refusal = waiting.plimsoll.run("reconcile", "--from=-", input='{"kind":"List","items":[]}',
                                   status=2).stderr
    assert "bound to a live cluster" in refusal
    assert waiting.plimsoll.dump() == before
    assert v1beta1_plane.api.get(elsewhere)["spec"]["replicas"] == 0
