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

from faults.length import LONG_FORM, dice_for
from faults.live.scene import Scene
from support.live_accounts import LIVE, AccountsProxy, write_kubeconfig
from support.server_http import HANG_UP, Reply, refusal
from support.server_mock import Tunnel

IMPATIENT = "--request-timeout=1s"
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


class Storm(AccountsProxy):
    """Spoils some reads, and more of the writes."""

    def __init__(self, scene, dice, tally):
        super().__init__(scene.plane, scene.plimsoll.folder / "proxy")
        self._dice, self._tally = dice, tally

    def usual_answer(self, request):
        if self._dice.random() > (0.04 if request.method == "GET" else 0.3):
            return self.forward(request)
        name = self._dice.choice(list(FAULTS))
        self._tally[name] += 1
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


class PatientProxy(AccountsProxy):
    """Has pods listed three at a time. It holds the second page, and whatever finds no server."""

    def __init__(self, scene, name, is_time_to_hang_up):
        super().__init__(scene.plane, scene.plimsoll.folder / name)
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
    def test_a_list_that_keeps_failing_is_named_and_nothing_is_done(self, scene, proxy):
        causes = {"stall": "timed out", "cut": "transfer closed", "429": "HTTP 429",
                  "500": "HTTP 500", "410": "HTTP 410"}
        for name in causes if LONG_FORM else ["410", dice_for("list").choice(list(causes)[:-1])]:
            proxy.forget_rules()
            proxy.on("GET", "/nodes", lambda request: FAULTS[name](proxy, request))
            status, errors = scene.attempt(IMPATIENT, kubeconfig=proxy.kubeconfig)
            assert status == 1 and re.search(f"could not list nodes: .*{causes[name]}", errors)
            assert (scene.outcomes(), scene.run_statuses()[-1]) == ([], "failed")
        scene.finish()

    def test_passes_in_a_storm_do_each_thing_once(self, plane):
        dice, tally, endings = dice_for("storm"), Counter(), Counter()
        while tally.total() < (LONG_FORM or 4):
            with Scene(plane) as scene:
                with Storm(scene, dice, tally) as storm:
                    for _ in range(6 if LONG_FORM else 2):
                        status, errors = scene.attempt(IMPATIENT, kubeconfig=storm.kubeconfig)
                        assert status == 0 or status == 1 and "could not" in errors, errors
                        endings[status] += 1
                        scene.check_cluster()
                        scene.check_record()
                        scene.step()
                        if scene.is_done():
                            break
                scene.finish()
        print(f"\n{tally.total()} faults: {dict(tally)}; passes by exit status: {dict(endings)}")

    def test_a_connection_that_falls_silent_is_replaced(self, scene):
        with SilentTunnel(scene.api) as tunnel:
            cluster = {"server": scene.api.url, "proxy-url": tunnel.url,
                       "certificate-authority": str(scene.plane.folder / "ca.crt")}
            scene.reconcile("--request-timeout=2s", kubeconfig=write_kubeconfig(
                scene.plimsoll.folder / "kubeconfig", cluster,
                {"token": scene.accounts.tokens[LIVE]}))
        assert tunnel.connections > 1 and scene.replicas(scene.batch) == 3

    def test_the_server_restarts_in_mid_list(self, scene):
        """One pass loses the server for good. Another asks the new one for the old one's page."""
        is_down, is_back = threading.Event(), threading.Event()
        with PatientProxy(scene, "a", is_down) as hasty, PatientProxy(scene, "b", is_back) as slow:
            loser = scene.start("--dry-run", "--db=other.db", kubeconfig=hasty.kubeconfig)
            survivor = scene.start("--request-timeout=2m", kubeconfig=slow.kubeconfig)
            assert hasty.is_in_mid_list.wait(60) and slow.is_in_mid_list.wait(60)
            with scene.plane.halted():
                is_down.set()
                assert "could not list" in loser.communicate(timeout=120)[1]
            is_back.set()
            assert survivor.communicate(timeout=120)[1] == ""
        assert (loser.returncode, survivor.returncode) == (1, 0)
        assert scene.plimsoll.rows("SELECT count(*) FROM pods") == [(7,)]
        scene.finish()
