"""Lists longer than a page, from a real server."""
import pytest

from support import live
from support.live_objects import group, group_id, pod, pods
from support.server_http import refusal

BOUND_PODS = 520


@pytest.fixture(scope="module")
def two_pages_of_pods(plane):
    """The waiting pods sort last, so a pass that misses the second page orders nothing."""
    for each in pods(BOUND_PODS, "bound", nodeName="elsewhere"):
        plane.api.create(each)
    live.add_waiting_pods(plane, pods(5, "waiting"))
    yield
    live.clear_everything(plane)


@pytest.fixture
def crowded(plane, two_pages_of_pods, plimsoll):
    yield live.LiveCluster(plane, plimsoll)
    live.clear_groups(plane)


def is_later_page(request):
    return "continue" in request.query


def stored_pods(cluster):
    return {row[0] for row in cluster.plimsoll.rows("SELECT pod FROM pods")}


def test_every_page_is_read(crowded, proxy):
    workers = crowded.create(group("workers"))
    crowded.reconcile(kubeconfig=proxy.kubeconfig)
    assert list(map(is_later_page, proxy.seen("GET", "/pods"))) == [False, True]
    assert len(stored_pods(crowded)) == BOUND_PODS + 5
    assert crowded.decisions() == [(group_id(workers), 3, "done")]


def test_expired_list_starts_again_and_forgets_its_first_page(crowded, proxy):
    workers = crowded.create(group("workers"))
    fleeting = crowded.create(pod("a-fleeting-pod", nodeName="elsewhere"))

    def expire(_):
        crowded.api.delete(fleeting)
        return refusal(410, "the provided continue parameter is too old")
    proxy.on("GET", "/pods", expire, times=1, when=is_later_page)
    crowded.reconcile(kubeconfig=proxy.kubeconfig)
    assert list(map(is_later_page, proxy.seen("GET", "/pods"))) == [False, True, False, True]
    assert len(stored_pods(crowded)) == BOUND_PODS + 5
    assert crowded.replicas(workers) == 3


def test_half_a_list_is_not_acted_on(crowded, proxy):
    workers = crowded.create(group("workers"))
    proxy.on("GET", "/pods", refusal(410), when=is_later_page)
    result = crowded.reconcile(kubeconfig=proxy.kubeconfig, status=1)
    assert "list pods" in result.stderr and "410" in result.stderr
    assert stored_pods(crowded) == set()
    assert crowded.replicas(workers) == 0
