"""A server that is slow, busy or broken. Times are only ever checked from below."""
import socket
import time
from itertools import pairwise

import pytest

from support.server_http import HANG_UP, Reply, refusal
from support.server_mock import listing


def gaps(requests):
    return [later.at - earlier.at for earlier, later in pairwise(requests)]


def node(name):
    return {"metadata": {"name": name, "uid": name}}


CUT_SHORT = Reply(200, b'{"items": [', {"Content-Length": 1000, "Connection": "close"})


@pytest.mark.parametrize("trouble", [*map(refusal, (429, 500, 502, 503, 504)), HANG_UP, CUT_SHORT],
                         ids=["429", "500", "502", "503", "504", "hang-up", "cut-short"])
def test_passing_trouble_is_retried(client, server, trouble):
    server.on("GET", "/pods", trouble, times=1)
    client.reconcile()
    assert len(server.seen("GET", "/pods")) == 2 and client.runs() == ["ok"]


@pytest.mark.parametrize("status", [400, 403, 404, 422])
def test_refusal_is_not_retried(client, server, status):
    server.on("GET", "/pods", refusal(status, "not today"))
    assert f"list pods: HTTP {status}: not today" in client.reconcile(status=1).stderr
    assert len(server.seen("GET", "/pods")) == 1


def test_retries_back_off_and_end(client, server):
    server.on("GET", "/pods", refusal(503))
    assert "list pods: HTTP 503" in client.reconcile(status=1).stderr
    waits = gaps(server.seen("GET", "/pods"))
    assert len(waits) == 4
    assert all(wait >= least for wait, least in zip(waits, [0.25, 0.5, 1, 2]))
    ((status, error),) = client.plimsoll.rows("SELECT status, error FROM runs")
    assert status == "failed" and "list pods: HTTP 503" in error


def test_retry_after_is_obeyed(client, server):
    server.on("GET", "/pods", refusal(429, Retry_After=1), times=1)
    client.reconcile()
    (wait,) = gaps(server.seen("GET", "/pods"))
    assert wait >= 1


def test_long_retry_after_is_left_to_a_later_pass(client, server):
    server.on("GET", "/pods", refusal(429, Retry_After=3600))
    assert "HTTP 429" in client.reconcile(status=1).stderr
    assert len(server.seen("GET", "/pods")) == 1


def test_silent_server_times_out(client, server):
    def stay_silent(_):
        server.closing.wait()
        return HANG_UP
    server.on("GET", "/pods", stay_silent)
    started = time.monotonic()
    result = client.reconcile("--request-timeout=1s", status=1)
    assert time.monotonic() - started >= 2
    assert "list pods" in result.stderr and "timed out" in result.stderr
    assert len(server.seen("GET", "/pods")) == 2


def test_unreachable_server(client):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        result = client.reconcile(cluster={"server": f"https://127.0.0.1:{port}"}, status=1)
    assert "get namespaces" in result.stderr and str(port) in result.stderr
    assert client.runs() == ["failed"]


def test_rate_limit(client, server):
    started = time.monotonic()
    client.reconcile("--kube-client-qps=10", "--kube-client-burst=2")
    assert len(server.requests) > 5
    for beyond_burst, request in enumerate(server.requests[2:], start=1):
        assert request.at - started >= beyond_burst / 10


def test_continue_token_comes_back_unchanged(client, server):
    token = "a+b/c=&d e"
    server.on("GET", "/nodes", listing([node("first")], **{"continue": token}), times=1)
    server.on("GET", "/nodes", listing([node("second")]))
    client.reconcile()
    assert [each.query.get("continue") for each in server.seen("GET", "/nodes")] == [None, token]
    assert sorted(client.plimsoll.rows("SELECT node FROM nodes")) == [("first",), ("second",)]


@pytest.mark.parametrize("reply", [
    Reply(200, b""),
    Reply(200, b"<html>Please sign in</html>"),
    Reply(200, b'{"kind": "NodeList", "items": [{"metadata": {"name": "a"}}'),
    Reply(200, {}),
    Reply(200, {"kind": "Status", "status": "Failure"}),
    listing([{"metadata": {"name": "a"}, "spec": {"taints": "none"}}]),
    listing(**{"continue": "for-ever"}),
], ids=["empty", "html", "truncated", "no-items", "status", "wrong-type", "endless"])
def test_reply_that_is_no_whole_list_is_not_taken_for_an_empty_one(client, server, reply):
    server.on("GET", "/nodes", listing([node("known")]), times=1)
    server.on("GET", "/nodes", reply)
    client.reconcile()
    assert "list nodes" in client.reconcile("--relist-interval=0s", status=1).stderr
    assert client.runs() == ["ok", "failed"]
    assert client.plimsoll.rows("SELECT node FROM nodes") == [("known",)]
