"""The kinds that a plan reads, and that a role from an earlier release does not grant."""
import uuid

import pytest

from support.live_churn import await_caches
from support.server_http import refusal

KINDS = {"VolumeAttachment": "storage.k8s.io/v1", "DeviceClass": "resource.k8s.io/v1"}
READ = ["get", "list", "watch"]


@pytest.fixture
def stocked(cluster):
    cluster.create({"apiVersion": KINDS["VolumeAttachment"], "kind": "VolumeAttachment",
                    "metadata": {"name": "stuck"},
                    "spec": {"attacher": "disk.example", "nodeName": "a1",
                             "source": {"persistentVolumeName": "disk"}}})
    await_caches(cluster.api, KINDS)
    yield cluster
    cluster.plane.clear((KINDS["VolumeAttachment"], "VolumeAttachment"))


def attachments(cluster):
    return cluster.plimsoll.rows("SELECT name FROM objects WHERE role = 'attachment'")


def test_an_old_role_costs_a_warning_and_leaves_nothing_stale(stocked):
    served = {each["name"] for each in stocked.api.call("GET", "/apis")["groups"]}
    old = stocked.kubeconfig_for(stocked.service_account(
        f"old-{uuid.uuid4()}",
        (["", *sorted(served - {"storage.k8s.io", "resource.k8s.io"})], ["*"], READ),
        (["storage.k8s.io"], ["storageclasses", "csinodes", "csidrivers", "csistoragecapacities"],
         READ)))
    assert "403" not in stocked.reconcile("--dry-run").stderr
    assert attachments(stocked) == [("stuck",)]

    warnings = stocked.reconcile("--dry-run", kubeconfig=old).stderr
    assert "list volumeattachments" in warnings and "attach limits" in warnings
    assert "list deviceclasses" in warnings
    assert attachments(stocked) == []

    stocked.reconcile("--dry-run")
    assert attachments(stocked) == [("stuck",)]


def test_a_server_without_dra_is_no_cause_for_a_warning(stocked, proxy):
    proxy.on("GET", "/deviceclasses", refusal(404))
    assert "deviceclasses" not in stocked.reconcile("--dry-run", kubeconfig=proxy.kubeconfig).stderr
    assert attachments(stocked) == [("stuck",)]


def test_any_other_failure_to_list_ends_the_pass(stocked, proxy):
    stocked.reconcile("--dry-run")
    proxy.on("GET", "/volumeattachments", refusal(400))
    result = stocked.reconcile("--dry-run", kubeconfig=proxy.kubeconfig, status=1)
    assert "volumeattachments" in result.stderr
    assert attachments(stocked) == [("stuck",)]
