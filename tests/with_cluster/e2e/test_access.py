"""Who the program is to a real server, and what it asks of it."""
from support.live_objects import group, group_id, machine_template

READ = ["get", "list", "watch"]
READ_EVERYTHING = (["*"], ["*"], READ)
RESIZE = (["cluster.x-k8s.io"], ["machinedeployments"], ["patch"])
LEASE = (["coordination.k8s.io"], ["leases"], ["get", "create", "update"])


def read_all_but(waiting, denied_group):
    served = [each["name"] for each in waiting.api.call("GET", "/apis")["groups"]]
    return ([name for name in ["", *served] if name != denied_group], ["*"], READ)


def users(events):
    return {event["user"]["username"] for event in events}


def test_dry_run_sends_only_reads_and_orders_nothing(waiting):
    workers = waiting.create(group("workers"))
    requests = waiting.plane.audit()
    waiting.reconcile("--dry-run")
    assert "list" in {event["verb"] for event in requests()} <= set(READ)
    assert users(requests()) == {"system:serviceaccount:plimsoll:plimsoll-shadow"}
    assert waiting.api.get(workers) == workers

    waiting.reconcile()
    assert [event["verb"] for event in requests() if event["verb"] not in READ
            and event["objectRef"]["resource"] == "machinedeployments"] == ["patch"]
    assert waiting.decisions() == [(group_id(workers), 3, "planned"),
                                   (group_id(workers), 3, "done")]


def test_client_certificate(waiting):
    workers = waiting.create(group("workers"))
    requests = waiting.plane.audit()
    waiting.reconcile("--context=certificate", kubeconfig=waiting.plane.kubeconfig)
    assert users(requests()) == {"certified-admin"}
    assert waiting.replicas(workers) == 3


def test_unknown_token_is_refused_and_not_repeated(waiting):
    result = waiting.reconcile(kubeconfig=waiting.kubeconfig_for("not-a-token"), status=1)
    assert "get namespaces" in result.stderr and "401" in result.stderr
    assert "not-a-token" not in result.stderr + str(waiting.plimsoll.dump())


def test_refused_list_adds_a_failed_run_and_nothing_else(waiting):
    waiting.reconcile()
    before = waiting.plimsoll.dump()
    workers = waiting.create(group("workers"))
    token = waiting.service_account("blind", read_all_but(waiting, "cluster.x-k8s.io"), RESIZE,
                                    LEASE)

    result = waiting.reconcile(kubeconfig=waiting.kubeconfig_for(token), status=1)
    assert "list machines.cluster.x-k8s.io" in result.stderr and "403" in result.stderr
    assert waiting.run_statuses() == ["ok", "failed"]
    after = waiting.plimsoll.dump()
    assert {table for table in after if after[table] != before[table]} == {
        "run_log", "run_end_log", "seal_log", "seal_tags", "chain_head", "lease_holder",
        "telemetry_progress", "metric_samples", "pass_durations"}
    assert waiting.replicas(workers) == 0


def test_refused_patch_is_a_failed_decision(waiting):
    workers = waiting.create(group("workers"))
    kubeconfig = waiting.kubeconfig_for(waiting.service_account("reader", READ_EVERYTHING, LEASE))
    waiting.reconcile("--dry-run", kubeconfig=kubeconfig)
    result = waiting.reconcile(kubeconfig=kubeconfig, status=1)
    assert "patch machinedeployments.cluster.x-k8s.io workers" in result.stderr
    assert "403" in result.stderr
    assert waiting.decisions()[-1] == (group_id(workers), 3, "failed")


def test_unreadable_infrastructure_template_leaves_the_annotations(waiting):
    waiting.create(machine_template("workers", capacity={"cpu": "64"}))
    workers = waiting.create(group("workers"))
    token = waiting.service_account(
        "no-templates", read_all_but(waiting, "infrastructure.cluster.x-k8s.io"), RESIZE, LEASE)
    result = waiting.reconcile(kubeconfig=waiting.kubeconfig_for(token))
    assert "examplemachinetemplates" in result.stderr and "403" in result.stderr
    assert waiting.replicas(workers) == 3
