"""An unprivileged pass runs out of space, loses write access, or loses its file."""
import os
import re
import shutil
import subprocess

import pytest

from faults.length import LONG_FORM, dice_for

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
    return cases if LONG_FORM else dice_for(name).sample(cases, count)


def give_to_nobody(scene):
    folder = scene.plimsoll.folder
    if scene.plimsoll.program.parent != folder:
        scene.plimsoll.program = type(folder)(shutil.copy(scene.plimsoll.program, folder))
    for path in [folder, *folder.iterdir()] if NOBODY else []:
        shutil.chown(path, **NOBODY)


def run_into(scene, proxy, write, mishap):
    """Runs passes until one sends that write, at which `mishap` gets the process. Returns what that
    pass ends with, and what it wrote afterwards."""
    method, path = WRITES[write]
    sent_before = []

    def strike():
        scene.check_record()
        mishap(process)
        sent_before.append(len(proxy.requests))
    scene.reconcile("--dry-run")  # so that the file has more than its first page
    proxy.before(method, path.format(scene.idle), strike)
    for _ in range(4):
        give_to_nobody(scene)
        process = scene.start(kubeconfig=proxy.kubeconfig, **NOBODY)
        errors = process.communicate(timeout=120)[1]
        scene.check_cluster()
        if sent_before:
            return process.returncode, errors, [
                each.path for each in proxy.requests[sent_before[0]:] if each.method != "GET"]
        assert process.returncode == 0, errors
        scene.step()
    pytest.fail(f"no pass came to {write}")


def assert_stopped(write, later_writes):
    """The intent to lower replicas is on record before the Machine is marked."""
    allowed = ["/machinedeployments/workers"] if write == "mark" else []
    assert [path for path in later_writes if not path.endswith((*allowed,))] == []


class TestDisk:
    @pytest.mark.parametrize("write", sample("space", list(WRITES), 1))
    def test_space_runs_out(self, scene, proxy, write):
        def fill(process):
            subprocess.run(["prlimit", f"--pid={process.pid}", "--fsize=0"], check=True, **NOBODY)
        status, errors, later_writes = run_into(scene, proxy, write, fill)
        assert status == 1 and "plimsoll.db: disk I/O error: File too large" in errors
        assert_stopped(write, later_writes)
        scene.check_record()
        scene.finish()

    def test_write_access_is_lost(self, scene, proxy):
        folder, db = scene.plimsoll.folder, scene.plimsoll.db
        scene.reconcile()
        scene.check_record()
        give_to_nobody(scene)

        def assert_refused(cause):
            status, errors = scene.attempt(kubeconfig=proxy.kubeconfig, **NOBODY)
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
        scene.finish()

    @pytest.mark.parametrize("loss, write", sample(
        "loss", [(loss, write) for loss in LOSSES for write in WRITES], 2))
    def test_the_file_is_lost(self, scene, proxy, loss, write):
        spoil, complaint = LOSSES[loss]
        status, errors, later_writes = run_into(scene, proxy, write,
                                                lambda _: spoil(scene.plimsoll.db))
        assert status == 1 and re.search(complaint, errors), errors
        assert_stopped(write, later_writes)
        if loss != "index-emptied":
            scene.committed.clear()

        status, errors = scene.attempt()
        if status:
            assert loss == "halved" and "restore a backup, or move it away" in errors, errors
            delete_all(scene.plimsoll.db)
        scene.check_cluster()
        scene.finish()
