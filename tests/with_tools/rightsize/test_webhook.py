"""The HTTPS server, as a client sees it."""
import json
import resource
import sqlite3
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.objects import time_at
from support.server import wait_for
from support.server_webhook import (Webhook, certificates_for_serving, container, pod_of, review_of,
                                    sizes)

WEB = pod_of("web", container(cpu=("100m", 4)))  # Its admission is two rows.


@pytest.fixture
def collected(collected):
    """With a pass, since there is no cluster to read."""
    collected.reconcile_snapshot([], now=time_at(0))
    return collected


def cpu_request(webhook):
    return sizes(webhook.admit(WEB), "cpu")[0]


def recorded(plimsoll):
    return plimsoll.rows("SELECT count(*) FROM admissions")[0][0]


def is_expected_to_patch(plimsoll):
    return plimsoll.rows("SELECT policy ->> 'is_dry' IS NULL FROM sizing_policies")


def test_it_learns_of_collections_and_passes(plimsoll, certificates, prometheus):
    with Webhook(plimsoll, certificates) as webhook:
        plimsoll.reconcile_snapshot([], now=time_at(0))
        webhook.await_ready()
        assert cpu_request(webhook) == "100m"
        plimsoll.collect(prometheus)
        wait_for(lambda: cpu_request(webhook) == "1200m", "the usage")
        plimsoll.reconcile_snapshot([{
            "apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler",
            "metadata": {"name": "web", "namespace": "shop"},
            "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}}], now=time_at(0))
        wait_for(lambda: cpu_request(webhook) == "100m", "the HPA")


def test_with_no_cluster_and_no_pass_it_changes_nothing_and_says_why(plimsoll, certificates,
                                                                     prometheus):
    plimsoll.collect(prometheus)
    with Webhook(plimsoll, certificates) as webhook:
        reply = json.loads(webhook.send("POST", "/pods", json.dumps(review_of(WEB)))[1])["response"]
        assert reply["allowed"] and "patch" not in reply and "HPAs" in reply["warnings"][0]
        status, text = webhook.send("GET", "/readyz")
        assert status == 503 and "give --kubeconfig; and no pass has read the cluster" in text
        assert (webhook.send("GET", "/healthz")[0], webhook.metric("ready")) == (200, 0)
        wait_for(lambda: is_expected_to_patch(plimsoll) == [(0,)], "its word to passes")

        plimsoll.reconcile_snapshot([], now=time_at(0))
        webhook.await_ready()
        assert (cpu_request(webhook), webhook.metric("ready")) == ("1200m", 1)
        wait_for(lambda: is_expected_to_patch(plimsoll) == [(1,)], "its new word")
    assert webhook.stderr.count("changes no pod") == 1 and recorded(plimsoll) == 2


def test_a_dry_run_announces_itself_only_once_the_live_webhook_has_gone(collected, certificates):
    with Webhook(collected, certificates):
        pass
    with Webhook(collected, certificates, "--dry-run"):
        pass
    assert is_expected_to_patch(collected) == [(1,)]
    with closing(sqlite3.connect(collected.db)) as db, db:
        db.execute("UPDATE sizing_policies SET seen_at = seen_at - 301")
    with Webhook(collected, certificates, "--dry-run"):
        pass
    assert is_expected_to_patch(collected) == [(0,)]


def test_a_kubeconfig_that_is_named_must_exist(plimsoll, certificates):
    folder = certificates_for_serving(plimsoll, certificates)
    result = plimsoll.run("webhook", "--bind-address=127.0.0.1", "--port=0", "--kubeconfig=absent",
                          f"--serving-cert-dir={folder}", status=2)
    assert "absent" in result.stderr and not plimsoll.db.exists()


def test_every_answer_is_recorded_by_the_time_it_stops(collected, certificates):
    with Webhook(collected, certificates) as webhook, ThreadPoolExecutor(8) as clients:
        assert set(clients.map(cpu_request, [webhook] * 40)) == {"1200m"}
        assert webhook.metric("reviews_patched_total") == 40
    assert recorded(collected) == 80
    collected.run("verify")


def test_a_bad_request_harms_no_other(collected, certificates):
    with Webhook(collected, certificates) as webhook, webhook.connect() as stalled:
        stalled.request("POST", "/pods", b'{"request"', {"Content-Length": "1000"})
        for body, headers, status, cause in [
                (b"{nonsense", {}, 400, "not a JSON object"),
                (b'{"request": {"uid": "\xff"}}', {}, 400, "UTF-8"),
                (b" " * (5 << 20), {}, 413, "4 MiB"),
                (iter([b" " * (1 << 20)] * 5), {}, 413, "4 MiB"),
                (b"", {"Content-Length": str(1 << 40)}, 413, "4 MiB")]:
            answer = webhook.send("POST", "/pods", body, headers)
            assert answer[0] == status and cause in answer[1]
            assert cpu_request(webhook) == "1200m"
        large = pod_of("web", container(args=["x" * (2 << 20)]))
        assert sizes(webhook.admit(large), "cpu")[0] == "1200m"
        assert webhook.send("GET", "/healthz") == (200, "ok\n")
        assert webhook.send("GET", "/pods")[0] == 404


def test_the_certificate_is_renewed_without_a_restart(collected, certificates):
    def served():
        pem = ssl.get_server_certificate(("127.0.0.1", webhook.port))
        return next(name for name in ("server.crt", "named-server.crt")
                    if certificates.text(name) == pem)
    with Webhook(collected, certificates) as webhook, webhook.connect() as old:
        old.connect()
        webhook.install("named-server.crt", "server.key")
        assert [served(), served()] == ["server.crt"] * 2
        webhook.install("named-server.crt", "named-server.key")
        assert served() == "named-server.crt"
        old.request("GET", "/healthz")
        assert old.getresponse().status == 200
    assert webhook.stderr.count("not a usable pair") == 1


def test_rows_wait_for_a_lock_and_answers_do_not(collected, certificates):
    with closing(sqlite3.connect(collected.db)) as db:
        db.execute("BEGIN EXCLUSIVE")
        with Webhook(collected, certificates) as webhook:
            assert [cpu_request(webhook) for _ in range(3)] == ["1200m"] * 3
            assert webhook.metric("rows_waiting") == 6
            db.rollback()
            wait_for(lambda: webhook.metric("rows_written_total") == 6, "the rows")
    assert recorded(collected) == 6


def test_rows_beyond_the_queue_are_counted(collected, certificates):
    review = json.dumps(review_of(pod_of("web", *[container()] * 500)))
    with Webhook(collected, certificates) as webhook, closing(sqlite3.connect(collected.db)) as db:
        db.execute("BEGIN EXCLUSIVE")
        sent = 0
        while not webhook.metric("rows_lost_total"):
            assert webhook.send("POST", "/pods", review)[0] == 200
            sent += 1000
        db.rollback()
    assert recorded(collected) == sent - 1000
    assert collected.rows("SELECT lost FROM admission_losses") == [(1000,)]


def test_rows_that_a_full_disk_refuses_are_counted(collected, certificates):
    with Webhook(collected, certificates) as webhook:
        limits = resource.prlimit(webhook.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(webhook.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        assert cpu_request(webhook) == "1200m"
        wait_for(lambda: webhook.metric("rows_lost_total") == 2, "the loss")
        resource.prlimit(webhook.process.pid, resource.RLIMIT_FSIZE, limits)
        assert cpu_request(webhook) == "1200m"
    assert recorded(collected) == 2 and "not recorded" in webhook.stderr
    assert collected.rows("SELECT lost FROM admission_losses") == [(2,)]
    collected.run("verify")


def test_a_port_in_use_is_named(collected, certificates):
    with Webhook(collected, certificates) as webhook:
        result = collected.run("webhook", "--bind-address=127.0.0.1", f"--port={webhook.port}",
                               f"--serving-cert-dir={webhook.folder}", status=1)
    assert f"port {webhook.port}" in result.stderr
