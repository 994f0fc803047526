"""No plan is made without VolumeAttachments, or without DeviceClasses if the server has them."""
import pytest

from support.live_churn import await_caches
from support.server_http import refusal

KINDS = {"VolumeAttachment": "storage.k8s.io/v1", "DeviceClass": "resource.k8s.io/v1"}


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


@pytest.mark.parametrize("resource", ["volumeattachments", "deviceclasses"])
@pytest.mark.parametrize("status", [400, 403])
def test_a_failure_to_list_ends_the_pass(stocked, proxy, resource, status):
    stocked.reconcile("--dry-run")
    proxy.on("GET", f"/{resource}", refusal(status))
    result = stocked.reconcile("--dry-run", kubeconfig=proxy.kubeconfig, status=1)
    assert resource in result.stderr
    assert attachments(stocked) == [("stuck",)]


def test_a_server_without_dra_is_no_cause_for_a_warning(stocked, proxy):
    proxy.on("GET", "/deviceclasses", refusal(404))
    assert "deviceclasses" not in stocked.reconcile("--dry-run", kubeconfig=proxy.kubeconfig).stderr
    assert attachments(stocked) == [("stuck",)]
