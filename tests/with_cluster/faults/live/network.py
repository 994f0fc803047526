"""A proxy that stalls, cuts and refuses, a connection that falls silent, and a restart."""
import dataclasses
import re
import select
import socket
import threading
import time
from collections import Counter
from http.client import HTTPException
from types import SimpleNamespace

from faults.sampling import LONG_FORM, rng_for
from faults.live.fleet import ScalingFleet
from support.live_accounts import LIVE, AccountsProxy, write_kubeconfig
from support.server_http import HANG_UP, Reply, refusal
from support.server_mock import Tunnel

SHORT_TIMEOUT = "--request-timeout=1s"
THROTTLED = Reply(429, b"Too many requests, please try again later.\n", {"Retry-After": "0"})


def stall(proxy, request):
    """The request arrives after the pass has given up on it."""
    time.sleep(1.2)
    return proxy.forward(request)


def cut_reply(proxy, request):
    reply = proxy.forward(request)
    body = b"" if request.is_watch else reply.body
    return dataclasses.replace(reply, body=iter([body[:len(body) // 2], HANG_UP]))


def instead(answer):
    return lambda proxy, request: answer


def afterwards(answer):
    return lambda proxy, request: proxy.forward(request) and answer


FAULTS = {"stall": stall, "cut": cut_reply, "lost request": instead(HANG_UP),
          "lost reply": afterwards(HANG_UP), "429": instead(THROTTLED),
          "410": instead(refusal(410)), "500": instead(refusal(500)),
          "500 after the work": afterwards(refusal(500))}


class UnreliableProxy(AccountsProxy):
    """Injects a fault into 4% of reads and 30% of writes."""

    def __init__(self, fleet, rng, counts):
        super().__init__(fleet.plane, fleet.plimsoll.folder / "proxy")
        self._rng, self._counts = rng, counts

    def usual_answer(self, request):
        if self._rng.random() > (0.04 if request.method == "GET" else 0.3):
            return self.forward(request)
        name = self._rng.choice(list(FAULTS))
        self._counts[name] += 1
        return FAULTS[name](self, request)


class SilentTunnel(Tunnel):
    """Its first connection stays open, but from the third request or so it carries nothing."""

    def __init__(self, api):
        super().__init__("http", SimpleNamespace(port=int(api.url.rpartition(":")[2])))
        self.connections = 0

    def relay(self, client, address):
        self.connections += 1
        if self.connections > 1:
            return super().relay(client, address)
        with socket.create_connection(("127.0.0.1", self._server.port)) as server:
            carried = 0
            while carried < 3000:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(65536)
                (server if source is client else client).sendall(data)
                carried += len(data) if source is client else 0
            self.closing.wait()


class HoldingProxy(AccountsProxy):
    """Has pods listed three at a time. It holds the second page, and whatever finds no server."""

    def __init__(self, fleet, name, is_time_to_hang_up):
        super().__init__(fleet.plane, fleet.plimsoll.folder / name)
        self._is_time_to_hang_up = is_time_to_hang_up
        self.is_in_mid_list = threading.Event()
        self.on("GET", "/pods", self._wait_in_mid_list, times=1,
                when=lambda request: "continue" in request.query)

    def usual_answer(self, request):
        if request.path.endswith("/pods"):
            request.target = re.sub(r"limit=\d+", "limit=3", request.target)
        try:
            return self.forward(request)
        except (OSError, HTTPException):
            return self._hang_up()

    def _wait_in_mid_list(self, _):
        self.is_in_mid_list.set()
        return self._hang_up()

    def _hang_up(self):
        self._is_time_to_hang_up.wait(120)
        return HANG_UP


class TestNetwork:
    def test_a_list_that_keeps_failing_is_named_and_nothing_is_done(self, fleet, proxy):
        causes = {"stall": "timed out", "cut": "transfer closed", "429": "HTTP 429",
                  "500": "HTTP 500", "410": "HTTP 410"}
        for name in causes if LONG_FORM else ["410", rng_for("list").choice(list(causes)[:-1])]:
            proxy.forget_rules()
            proxy.on("GET", "/nodes", lambda request: FAULTS[name](proxy, request))
            status, errors = fleet.attempt(SHORT_TIMEOUT, kubeconfig=proxy.kubeconfig)
            assert status == 1 and re.search(f"could not list nodes: .*{causes[name]}", errors)
            assert (fleet.outcomes(), fleet.run_statuses()[-1]) == ([], "failed")
        fleet.finish()

    def test_passes_on_an_unreliable_network_do_each_thing_once(self, plane):
        rng, counts, results = rng_for("storm"), Counter(), Counter()
        while counts.total() < (LONG_FORM or 4):
            with ScalingFleet(plane) as fleet:
                with UnreliableProxy(fleet, rng, counts) as proxy:
                    for _ in range(6 if LONG_FORM else 2):
                        status, errors = fleet.attempt(SHORT_TIMEOUT, kubeconfig=proxy.kubeconfig)
                        assert status == 0 or status == 1 and "could not" in errors, errors
                        results[status] += 1
                        fleet.check_cluster()
                        fleet.check_record()
                        fleet.step()
                        if fleet.is_done():
                            break
                fleet.finish()
        print(f"\n{counts.total()} faults: {dict(counts)}; passes by exit status: {dict(results)}")

    def test_a_connection_that_falls_silent_is_replaced(self, fleet):
        with SilentTunnel(fleet.api) as tunnel:
            cluster = {"server": fleet.api.url, "proxy-url": tunnel.url,
                       "certificate-authority": str(fleet.plane.folder / "ca.crt")}
            fleet.reconcile("--request-timeout=2s", kubeconfig=write_kubeconfig(
                fleet.plimsoll.folder / "kubeconfig", cluster,
                {"token": fleet.accounts.tokens[LIVE]}))
        assert tunnel.connections > 1 and fleet.replicas(fleet.batch) == 3

    def test_the_server_restarts_in_mid_list(self, fleet):
        """One pass loses the server for good. Another asks the new one for the old one's page."""
        is_down, is_back = threading.Event(), threading.Event()
        with HoldingProxy(fleet, "a", is_down) as early, HoldingProxy(fleet, "b", is_back) as late:
            loser = fleet.start("--dry-run", "--db=other.db", kubeconfig=early.kubeconfig)
            survivor = fleet.start("--request-timeout=2m", kubeconfig=late.kubeconfig)
            assert early.is_in_mid_list.wait(60) and late.is_in_mid_list.wait(60)
            with fleet.plane.halted():
                is_down.set()
                assert "could not list" in loser.communicate(timeout=120)[1]
            is_back.set()
            assert survivor.communicate(timeout=120)[1] == ""
        assert (loser.returncode, survivor.returncode) == (1, 0)
        assert fleet.plimsoll.rows("SELECT count(*) FROM pods") == [(7,)]
        fleet.finish()
