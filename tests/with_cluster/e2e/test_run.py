"""The loop: the same passes, woken by pods, with the Lease kept alive."""
import re
import socket

from support.live import LEASES
from support.live_objects import group, lease, pod
from support.loop import Loop
from support.server_http import refusal

NEVER = "--scan-interval=1h"


def first_pass(loop):
    loop.until(loop.count, "the first pass")


def holder(cluster):
    return cluster.api.get(lease())["spec"]["holderIdentity"]


def test_a_pod_wakes_it_and_sigterm_frees_the_lease(cluster):
    workers = cluster.create(group("workers"))
    with Loop(cluster, NEVER, names_command=False) as loop:
        first_pass(loop)
        assert loop.get("/health-check") == (200, "OK")
        assert loop.get("/")[0] == 404
        web = cluster.create(pod("web"))
        loop.await_log(r"scale-up MachineDeployment/fleet/workers from 0 to 1: done")
        loop.until(lambda: re.search(r"\ncluster_autoscaler_scaled_up_nodes_total\S* 1\n",
                                     loop.get("/metrics")[1]), "the counter")
        assert "another pass holds" in cluster.reconcile(status=75).stderr

        # A change to a pod that is known to wait wakes nothing; the next new pod does.
        cluster.api.patch(web, {"metadata": {"labels": {"touched": "yes"}}})
        renewed = cluster.api.get(lease())["spec"]["renewTime"]
        loop.until(lambda: cluster.api.get(lease())["spec"]["renewTime"] > renewed, "a renewal")
        assert loop.count() == 2
        cluster.create(pod("large", "3"))
        loop.await_log("from 1 to 2: done")
    assert (cluster.replicas(workers), holder(cluster)) == (2, "")
    assert cluster.run_statuses() == ["ok"] * 3


def test_held_watches_stand_in_for_probes_and_lists(cluster, proxy):
    with Loop(cluster, "--scan-interval=1s", "--dry-run", kubeconfig=proxy.kubeconfig) as loop:
        def requests_for_pods_in_a_pass():
            loop.await_passes()
            before = len(proxy.seen("GET", "/pods"))
            loop.await_passes()
            return len(proxy.seen("GET", "/pods")) - before
        loop.until(lambda: not requests_for_pods_in_a_pass(), "a pass that asks for no pods")
        web = cluster.create(pod("web", nodeName="elsewhere"))
        seen = "SELECT name FROM pods"
        loop.until(lambda: cluster.plimsoll.rows(seen) == [("web",)], "the pod")
        cluster.api.delete(web)
        loop.until(lambda: not cluster.plimsoll.rows(seen), "the pod to go")
    assert cluster.plimsoll.rows("SELECT reason FROM readings WHERE kind = 'Pod' "
                                 "AND method = 'list'") == [("first",)]
    assert {request.method for request in proxy.requests} == {"GET"}


def test_it_drains_on_fresh_lists(drain):
    with Loop(drain, "--scan-interval=1s", "--node-delete-delay-after-taint=1s") as loop:
        loop.until(lambda: drain.step() or drain.stand_in.removed, "the node to go")
        loop.await_log(r"scale-down \S+ of \S+: done")
    assert drain.stand_in.removed == [drain.idle]
    assert drain.plimsoll.rows("""SELECT DISTINCT method FROM readings JOIN actions USING (run_id)
                                  WHERE kind IN ('Node', 'Machine')
                                    AND action IN ('taint', 'evict', 'remove')""") == [("list",)]


def test_it_stands_by_while_another_has_the_lease(cluster):
    workers = cluster.create(group("workers", minimum=1))
    cluster.create(lease("rival"))
    with Loop(cluster, "--enforce-node-group-min-size", "--scan-interval=1s",
              "--leader-elect-retry-period=1s") as loop:
        loop.await_log("standing by: .* held by rival")
        assert (loop.get("/health-check")[0], cluster.replicas(workers)) == (200, 0)
        cluster.plane.clear(LEASES)
        loop.await_log("from 0 to 1: done")
        cluster.api.patch(lease(), {"spec": lease("usurper")["spec"]})
        loop.await_log("standing by: .* held by usurper")
    assert holder(cluster) == "usurper"
    assert cluster.run_statuses().count("failed") == 2


def test_a_failure_after_a_stand_by_is_no_stand_by(cluster, proxy):
    cluster.create(lease("rival"))
    with Loop(cluster, "--scan-interval=1s", "--leader-elect-retry-period=1s",
              "--max-failing-time=1s", kubeconfig=proxy.kubeconfig) as loop:
        loop.await_log("standing by")
        assert "\nplimsoll_shut_out 1\n" in loop.get("/metrics")[1]
        proxy.on("GET", "", refusal(400))
        loop.until(lambda: loop.get("/health-check")[0] == 500, "ill health")
        loop.until(lambda: "\nplimsoll_shut_out 0\n" in loop.get("/metrics")[1], "the gauge")
        loop.await_log("refused by the test")
        assert loop.log().count("standing by") == 1


def test_sigterm_starts_no_further_step_of_a_drain(drain, proxy):
    loop = Loop(drain, "--scan-interval=1s", kubeconfig=proxy.kubeconfig)
    proxy.before("GET", "/pods", loop.process.terminate,
                 when=lambda request: "nodeName" in request.target)
    with loop:
        assert loop.process.wait(60) == 0
    assert drain.actions() == [("taint", drain.idle)]
    drain.reconcile_until(lambda: drain.stand_in.removed)
    assert drain.outcomes() == [("scale-down", "done", "accepted")]


def test_it_outlives_failures_and_its_health_shows_them(cluster, proxy):
    with Loop(cluster, "--scan-interval=1s", "--max-failing-time=1s",
              kubeconfig=proxy.kubeconfig) as loop:
        first_pass(loop)
        proxy.on("GET", "/machinesets", refusal(400))
        loop.until(lambda: "--max-failing-time" in loop.get("/health-check")[1], "ill health")
        assert loop.get("/health-check")[0] == 500
        loop.await_log("could not list machinesets")
        proxy.forget_rules()
        loop.until(lambda: loop.get("/health-check")[0] == 200, "good health")


def test_sigterm_does_not_wait_for_a_read(cluster, proxy):
    held = proxy.hold("GET", "/nodes")
    with Loop(cluster, "--request-timeout=0", kubeconfig=proxy.kubeconfig) as loop:
        loop.until(lambda: not held.empty(), "the list")
    assert (cluster.run_statuses(), holder(cluster)) == (["interrupted"], "")


def test_it_ends_when_its_file_is_deleted(cluster):
    with Loop(cluster, "--scan-interval=1s") as loop:
        first_pass(loop)
        cluster.plimsoll.db.unlink()
        assert loop.process.wait(60) == 1
        assert "deleted" in loop.log()


def test_bad_addresses(cluster):
    def run(address, status):
        return cluster.plimsoll.run(*cluster.words("run", f"--address={address}"),
                                    status=status).stderr
    assert "is not HOST:PORT" in run("8085", 2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Address already in use" in run(f"127.0.0.1:{taken.getsockname()[1]}", 1)
