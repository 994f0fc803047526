"""Behaviour of servers and libraries that is easy to overlook, as their source describes it."""
import json
import os
import signal
import sqlite3
from contextlib import closing

import pytest

from faults.commands import SteadyUsage
from faults.fault_injector import Fault
from support.live_accounts import write_kubeconfig
from support.live_objects import pod
from support.program import RELEASE
from support.sample import NOW, as_list, sample
from support.server_http import Reply
from support.server_mock import IDENTITY, MockApiServer


def test_prometheus_may_give_null_for_no_series(plimsoll):
    with SteadyUsage() as server:
        server.on("POST", "", Reply(200, {"status": "success", "data": {"result": None}}),
                  when=lambda request: b"OOMKilled" in request.body)
        plimsoll.run("collect", "--max-data-age=1h", f"--prometheus-url={server.url}")
    assert "web" in plimsoll.run("recommend").stdout


@pytest.mark.parametrize("written, used", [("new\n", "new"), ("", "old")])
def test_a_token_is_replaced_before_the_server_refuses_it(plimsoll, written, used):
    token_file = plimsoll.folder / "token"
    token_file.write_text("old")
    with MockApiServer(None, "old", "new") as server:
        def rotate(request):
            token_file.write_text(written)
            return server.usual_answer(request)
        server.on("GET", IDENTITY, rotate)
        kubeconfig = write_kubeconfig(plimsoll.folder / "kubeconfig", {"server": server.url},
                                      {"tokenFile": "token"})
        plimsoll.run("reconcile", "--dry-run", f"--kubeconfig={kubeconfig}")
    assert {each.token for each in server.requests[1:]} == {used}


def test_nobody_writes_during_a_checkpoint(plimsoll):
    """See src/store/checkpoint.h. The labels make one commit long enough to trigger one."""
    plimsoll.program = RELEASE
    plimsoll.reconcile_snapshot(sample(), now=NOW)
    pods = [pod(f"p{n}", labels={f"key-{k}": f"{n:063}" for k in range(40)}) for n in range(1200)]
    (plimsoll.folder / "large.json").write_text(json.dumps(as_list(sample() + pods)))
    process = plimsoll.start("reconcile", "--from=large.json", "--quiet",
                             env=Fault(plimsoll, "checkpoint", 1, "stop").env)
    try:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        with closing(sqlite3.connect(plimsoll.db, timeout=0)) as db:
            assert db.execute("SELECT count(*) FROM pass_log").fetchall() == [(2,)]
            with pytest.raises(sqlite3.OperationalError, match="locked"):
                db.execute("BEGIN IMMEDIATE")
    finally:
        process.send_signal(signal.SIGCONT)
        process.communicate(timeout=120)
    assert process.returncode == 0
    plimsoll.run("verify")


def test_an_error_in_a_copy_whose_journal_is_in_memory_is_named(plimsoll):
    """Such a journal lacks the method by which a file is asked for its last error."""
    plimsoll.program = RELEASE
    plimsoll.reconcile_snapshot(sample(), now=NOW)
    counter = Fault(plimsoll, "sqlite")
    plimsoll.run("replay", env=counter.env)
    fault = Fault(plimsoll, "sqlite", counter.count() // 2)
    assert "disk I/O error" in plimsoll.run("replay", env=fault.env, status=1).stderr
