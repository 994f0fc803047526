"""Watches that no healthy server would send. None may leave a stale node in the database."""
import json

import pytest

from support.server_http import HANG_UP, Reply, refusal
from support.server_mock import listing

STORED, NEWEST = 10, 20


def node(name, version):
    return {"metadata": {"name": name, "uid": name, "resourceVersion": str(version)}}


def event(kind, item):
    return json.dumps({"type": kind, "object": item}).encode() + b"\n"


FIRST, SECOND = event("ADDED", node("first", 11)), event("ADDED", node("second", 12))
LAST = event("DELETED", node("old", NEWEST))


def stream(*chunks):
    return lambda _: Reply(200, iter(chunks))


@pytest.fixture
def catch_up(client, server):
    """Runs a pass whose watches get these answers in turn. Returns how it read the nodes."""
    server.on("GET", "/nodes", listing([node("old", 5)], resourceVersion=str(STORED)), times=1)
    client.reconcile()

    def run(*answers):
        for answer in answers:
            server.on("GET", "/nodes", answer, times=1, when=lambda request: request.is_watch)
        server.on("GET", "/nodes", listing([node("first", 11), node("second", 12)],
                                           resourceVersion=str(NEWEST)))
        client.reconcile()
        assert sorted(client.plimsoll.rows("SELECT node FROM nodes")) == [("first",), ("second",)]
        (row,) = client.plimsoll.rows(
            "SELECT method, reason FROM readings WHERE run_id = 2 AND kind = 'Node'")
        return row
    return run


def watched_from(server):
    return [int(each.query["resourceVersion"]) for each in server.requests if each.is_watch]


def test_watch_stops_at_the_probed_version(catch_up):
    beyond = event("ADDED", node("later", NEWEST + 1))
    assert catch_up(stream(FIRST + SECOND + LAST + beyond)) == ("watch", None)


def test_bookmark_can_reach_the_probed_version(catch_up):
    bookmark = event("BOOKMARK", {"metadata": {"resourceVersion": str(NEWEST)}})
    assert catch_up(stream(FIRST, SECOND, event("DELETED", node("old", 13)), bookmark)) == (
        "watch", None)


@pytest.mark.parametrize("ending", [[], [HANG_UP], [SECOND[:20], HANG_UP], [SECOND[:20]]],
                         ids=["clean", "hang-up", "hang-up-in-an-event", "clean-in-an-event"])
def test_stream_that_ends_early_is_resumed(catch_up, server, ending):
    assert catch_up(stream(FIRST, *ending), stream(SECOND, LAST)) == ("watch", None)
    assert watched_from(server) == [STORED, 11]


def test_events_that_come_with_the_end_of_the_connection_count(catch_up, server):
    cut_short = Reply(200, FIRST, {"Content-Length": 1000, "Connection": "close"})
    assert catch_up(cut_short, stream(SECOND, LAST)) == ("watch", None)
    assert watched_from(server) == [STORED, 11]


def test_busy_server_is_asked_again(catch_up):
    assert catch_up(refusal(429), stream(FIRST, SECOND, LAST)) == ("watch", None)


def test_server_that_is_filling_its_cache_is_asked_for_a_list(catch_up, server):
    server.on("GET", "/nodes", refusal(429, "storage is (re)initializing", Retry_After=60),
              when=lambda request: request.is_probe)
    assert catch_up() == ("list", "doubt")


GHOST = event("ADDED", node("ghost", 11))


@pytest.mark.parametrize("answer, reason", [
    (stream(), "doubt"),
    (stream(GHOST, b"<html>Please sign in</html>\n"), "doubt"),
    (stream(GHOST, GHOST, LAST), "doubt"),
    (stream(GHOST, event("RENAMED", node("old", NEWEST))), "doubt"),
    (stream(GHOST, event("MODIFIED", node("old", NEWEST) | {"spec": {"taints": "none"}})), "doubt"),
    (stream(GHOST, event("ERROR", refusal(500).body)), "doubt"),
    (stream(GHOST, event("ERROR", refusal(410).body)), "expired"),
    (refusal(410), "expired"),
    (refusal(405), "doubt"),
], ids=["silence", "html", "repeat", "unknown-type", "wrong-type", "error", "410-event", "410",
        "405"])
def test_watch_that_proves_nothing_is_dropped_for_a_list(catch_up, answer, reason):
    assert catch_up(answer) == ("list", reason)
