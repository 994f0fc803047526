"""An unprivileged pass runs out of space, loses write access, or loses its file."""
import os
import re
import shutil
import subprocess

import pytest

from faults.sampling import LONG_FORM, rng_for

NOBODY = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}  # Modes do not bind root.
WRITES = {"grow": ("PATCH", "/machinedeployments/batch"), "taint": ("PATCH", "/nodes/{}"),
          "evict": ("POST", "/pods/web/eviction"), "mark": ("PATCH", "/machines/{}"),
          "lower": ("PATCH", "/machinedeployments/workers")}


def files(db):
    return sorted(db.parent.glob(f"{db.name}*"))


def delete_all(db):
    for path in files(db):
        path.unlink()


def replace_with_nothing(db):
    db.with_name("new").touch(0o600)
    db.with_name("new").rename(db)


# What is done to the file, and what the pass then says.
LOSSES = {
    "deleted": (lambda db: db.unlink(), "db was deleted"),
    "all-deleted": (delete_all, "db was deleted"),
    "replaced": (replace_with_nothing, "db was replaced"),
    "emptied": (lambda db: os.truncate(db, 0), "db was cut short"),
    "halved": (lambda db: os.truncate(db, db.stat().st_size // 2), "db was cut short"),
    "log-deleted": (lambda db: os.unlink(f"{db}-wal"), "-wal was deleted"),
    "log-emptied": (lambda db: os.truncate(f"{db}-wal", 0), "-wal was cut short"),
    "index-emptied": (lambda db: os.truncate(f"{db}-shm", 0), "-shm.* was cut short"),
}


def sample(name, cases, count):
    return cases if LONG_FORM else rng_for(name).sample(cases, count)


def give_to_nobody(fleet):
    folder = fleet.plimsoll.folder
    if fleet.plimsoll.program.parent != folder:
        fleet.plimsoll.program = type(folder)(shutil.copy(fleet.plimsoll.program, folder))
    for path in [folder, *folder.iterdir()] if NOBODY else []:
        shutil.chown(path, **NOBODY)


def run_until_write(fleet, proxy, write, inject):
    """Runs passes until one sends that write, at which `inject` gets the process. Returns what that
    pass ends with, and what it wrote afterwards."""
    method, path = WRITES[write]
    sent_before = []

    def on_write():
        fleet.check_record()
        inject(process)
        sent_before.append(len(proxy.requests))
    fleet.reconcile("--dry-run")  # so that the file has more than its first page
    proxy.before(method, path.format(fleet.idle), on_write)
    for _ in range(4):
        give_to_nobody(fleet)
        process = fleet.start(kubeconfig=proxy.kubeconfig, **NOBODY)
        errors = process.communicate(timeout=120)[1]
        fleet.check_cluster()
        if sent_before:
            return process.returncode, errors, [
                each.path for each in proxy.requests[sent_before[0]:] if each.method != "GET"]
        assert process.returncode == 0, errors
        fleet.step()
    pytest.fail(f"no pass came to {write}")


def assert_stopped(write, later_writes):
    """The intent to lower replicas is on record before the Machine is marked."""
    allowed = ["/machinedeployments/workers"] if write == "mark" else []
    assert [path for path in later_writes if not path.endswith((*allowed,))] == []


class TestDisk:
    @pytest.mark.parametrize("write", sample("space", list(WRITES), 1))
    def test_space_runs_out(self, fleet, proxy, write):
        def fill(process):
            subprocess.run(["prlimit", f"--pid={process.pid}", "--fsize=0"], check=True, **NOBODY)
        status, errors, later_writes = run_until_write(fleet, proxy, write, fill)
        assert status == 1 and "plimsoll.db: disk I/O error: File too large" in errors
        assert_stopped(write, later_writes)
        fleet.check_record()
        fleet.finish()

    def test_write_access_is_lost(self, fleet, proxy):
        folder, db = fleet.plimsoll.folder, fleet.plimsoll.db
        fleet.reconcile()
        fleet.check_record()
        give_to_nobody(fleet)

        def assert_refused(cause):
            status, errors = fleet.attempt(kubeconfig=proxy.kubeconfig, **NOBODY)
            assert status == 1 and str(db) in errors and cause in errors, errors
            assert [each.path for each in proxy.requests if each.method != "GET"] == []
        for path in files(db):
            path.chmod(0o400)
            assert_refused("Permission denied" if path == db else "needs to write")
            for each in files(db):
                each.chmod(0o600)
        for path in files(db)[1:]:
            path.unlink()
        folder.chmod(0o500)
        assert_refused("needs to write")
        folder.chmod(0o700)
        fleet.finish()

    @pytest.mark.parametrize("loss, write", sample(
        "loss", [(loss, write) for loss in LOSSES for write in WRITES], 2))
    def test_the_file_is_lost(self, fleet, proxy, loss, write):
        damage, message = LOSSES[loss]
        status, errors, later_writes = run_until_write(fleet, proxy, write,
                                                       lambda _: damage(fleet.plimsoll.db))
        assert status == 1 and re.search(message, errors), errors
        assert_stopped(write, later_writes)
        if loss != "index-emptied":
            fleet.committed.clear()

        status, errors = fleet.attempt()
        if status:
            assert loss == "halved" and "restore a backup, or move it away" in errors, errors
            delete_all(fleet.plimsoll.db)
        fleet.check_cluster()
        fleet.finish()
