"""A cluster with a scale-up, a drain and an empty node due, and its invariants under faults.

No scheduler runs, so the pending pods stay pending, and every test reuses them.
"""
import shutil
import tempfile
import time
from pathlib import Path

from faults.recovery import permanent_rows, recovered_copy
from support.live import POD_AGE_SECONDS, clear_groups
from support.live_fleet import Fleet
from support.live_objects import group, pods
from support.program import RELEASE, Plimsoll

MAX_PASSES = 8  # to finish, once the faults have stopped


def add_waiting_pods(plane):
    """They need three nodes of the group `batch`."""
    refused = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    for each in pods(5, "job", pool="batch", namespace="jobs"):
        plane.create(each | {"status": {"conditions": [refused]}})
    time.sleep(POD_AGE_SECONDS)


class ScalingFleet(Fleet):
    """`batch` should grow from 0 to 3. Of `workers`, `idle` and `empty` should go, and `busy` stay.

    Its folder is not among pytest's, which no other user can reach.
    """
    flags = (*Fleet.flags, "--scale-down-delay-after-failure=0s",
             "--initial-node-group-backoff-duration=0s")

    def __init__(self, plane):
        super().__init__(plane, Plimsoll(Path(tempfile.mkdtemp(prefix="plimsoll-")), RELEASE))
        self.workers, self.batch = group("workers", replicas=3), group("batch")
        self.committed = set()

    def __enter__(self):
        self.busy, self.idle, self.empty = self.add_group(self.workers)
        self.create(self.batch)
        self.anchor = self.run_pod("anchor", self.busy, "2500m")
        self.run_pod("web", self.idle)
        return self

    def __exit__(self, *_):
        for kind in ("v1", "Pod"), ("apps/v1", "ReplicaSet"), ("apps/v1", "DaemonSet"):
            self.api.delete_all(*kind, "default")
        clear_groups(self.plane)
        shutil.rmtree(self.plimsoll.folder)

    def start(self, *flags, kubeconfig=None, **options):
        return self.plimsoll.start(*self.words("reconcile", *flags, kubeconfig=kubeconfig),
                                   **options)

    def attempt(self, *flags, **options):
        """Returns the exit status and the errors of one pass."""
        process = self.start(*flags, **options)
        errors = process.communicate(timeout=120)[1]
        return process.returncode, errors

    def check_cluster(self):
        assert (self.replicas(self.batch), self.resizes(self.batch)) in [(0, 0), (3, 1)]
        gone = 3 - self.replicas(self.workers)
        assert self.resizes(self.workers) == gone
        assert gone <= len({*self.marked_machines(), *self.stand_in.removed} - {self.busy})
        assert self.busy not in [*self.marked_machines(), *self.stand_in.removed]
        assert "deletionTimestamp" not in self.api.get(self.anchor)["metadata"]
        if self.idle in self.marked_machines():
            on_idle = self.api.items("v1", "Pod", fieldSelector=f"spec.nodeName={self.idle}")
            assert on_idle == []

    def check_record(self):
        """No row is lost, and each decision that an annotation names is in the database."""
        rows = permanent_rows(recovered_copy(self.plimsoll))
        assert self.committed <= rows
        self.committed = rows
        on_record = {cell for table, row in rows if table == "decision_log" for _, cell in row}
        for each in [self.api.get(self.batch), *self.nodes().values(), *self.machines().values()]:
            notes = each["metadata"].get("annotations", {})
            assert {notes[key] for key in notes.keys() & {
                "plimsoll.io/decision", "plimsoll.io/drain"}} <= on_record

    def is_done(self):
        return len(self.stand_in.removed) == 2 and self.replicas(self.batch) == 3

    def finish(self, **options):
        """Runs passes without faults. They reach the wanted state, and then change nothing."""
        for _ in range(MAX_PASSES):
            self.step()
            was_done = self.is_done()
            self.reconcile(**options)
            self.check_cluster()
            if was_done:
                break
        assert was_done and self.marks().keys() <= self.batch_nodes()
        assert self.plimsoll.rows("SELECT * FROM decisions WHERE outcome = 'pending'") == []
        assert self.committed <= permanent_rows(self.plimsoll)
        self.plimsoll.check_record()

    def batch_nodes(self):
        return {name for name in self.nodes() if name.startswith("batch")}
