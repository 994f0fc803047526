"""Seeded random changes to a cluster in which nothing else writes."""
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Event

from stand_in.api import ApiError, path_of
from stand_in.objects import new_machine, new_node, provider_id, running_pod_status, running_status
from support.live_objects import V1BETA2, budget, group, pod, workload
from support.server import wait_for

CHURNED = {"Pod": "v1", "Node": "v1", "ReplicaSet": "apps/v1", "PodDisruptionBudget": "policy/v1",
           "Machine": V1BETA2}
UNSCHEDULABLE = {"conditions": [{"type": "PodScheduled", "status": "False",
                                 "reason": "Unschedulable"}]}


def await_caches(api, kinds=CHURNED):
    """The server's caches are a moment behind its storage, and so may a catch-up be."""
    def versions(kind, **query):
        return {each["metadata"]["resourceVersion"]
                for each in api.items(kinds[kind], kind, **query)}

    def has_caught_up(kind):
        try:
            return versions(kind, resourceVersion="0") == versions(kind)
        except ApiError as error:
            if error.status != 429:  # What a cache answers while it is being filled.
                raise
            return False

    for kind in kinds:
        wait_for(lambda: has_caught_up(kind), f"{kind}s' cache")


class Churn:
    """Each kind has a few names. A change makes the object of one, or edits or replaces it."""

    def __init__(self, plane, seed):
        self._api = plane.api
        self._rng = random.Random(seed)
        self._serial = count()
        self._group = plane.create(group("workers", "MachineSet", replicas=4))
        self._objects = {}
        self._kinds = {"Pod": (12, self._new_pod, self._edit_pod),
                       "Node": (4, self._new_node, self._edit_node),
                       "Machine": (4, self._new_machine, self._edit_machine),
                       "ReplicaSet": (3, self._new_replica_set, self._edit_replica_set),
                       "PodDisruptionBudget": (3, self._new_budget, self._edit_budget)}

    def run(self, changes):
        """Changes every kind at least once, and returns when a probe would show it all."""
        for kind in [*CHURNED, *self._rng.choices([*CHURNED, *["Pod"] * 4], k=changes)]:
            self._change(kind)
        await_caches(self._api)

    @contextmanager
    def in_background(self):
        stop = Event()

        def keep_going():
            while not stop.is_set():
                self.run(20)
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(keep_going)
            try:
                yield
            finally:
                stop.set()
            running.result()

    def _change(self, kind):
        names, new, edit = self._kinds[kind]
        index, roll = self._rng.randrange(names), self._rng.random()
        old = self._objects.pop((kind, index), None)
        if old and roll < 0.7:
            edit(old)
            # In case the edit changed nothing, which makes no event.
            self._objects[kind, index] = self._api.patch(
                old, {"metadata": {"annotations": {"serial": str(next(self._serial))}}})
            return
        if old:
            self._api.delete(old)
        if not old or roll < 0.85:
            self._objects[kind, index] = self._api.create(new(index))

    def _pick(self, *choices):
        return self._rng.choice(choices)

    def _new_pod(self, index):
        app = f"app-{self._rng.randrange(3)}"
        item = pod(f"pod-{index}", self._pick("100m", "1500m", "3", "64"), labels={"app": app})
        item["metadata"]["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": "ReplicaSet",
                                                "name": app, "uid": app, "controller": True}]
        return item | {"status": UNSCHEDULABLE}

    def _edit_pod(self, item):
        roll = self._rng.random()
        if roll < 0.1:
            self._api.patch_status(item, {"phase": self._pick("Succeeded", "Failed")})
        elif roll < 0.25 or "deletionTimestamp" in item["metadata"]:
            self._api.patch(item, {"metadata": {"labels": {"tier": self._pick("a", "b", None)}}})
        elif "nodeName" not in item["spec"]:
            self._api.call("POST", f"{path_of(item)}/binding", {
                "metadata": {"name": item["metadata"]["name"]},
                "target": {"name": f"worker-{self._rng.randrange(4)}"}})
        elif item["status"]["phase"] != "Running":
            self._api.patch_status(item, running_pod_status())
        else:
            self._api.call("DELETE", path_of(item))  # With no kubelet, it stays terminating.

    def _new_node(self, index):
        return new_node(f"worker-{index}", self._group, {}, self._new_machine(index), ready=True)

    def _edit_node(self, item):
        taint = {"key": "busy", "value": self._pick("", "yes"), "effect": "NoSchedule"}
        self._api.patch(item, {"spec": {"unschedulable": self._pick(True, None, None),
                                        "taints": self._pick([taint], None, None)}})

    def _new_machine(self, index):
        item = new_machine(self._group)
        item["metadata"]["name"] = f"worker-{index}"
        return item | {"spec": item["spec"] | {"providerID": provider_id(f"worker-{index}")}}

    def _edit_machine(self, item):
        self._api.patch_status(item, running_status(item))
        self._api.patch(item, {"metadata": {"labels": {"tier": self._pick("a", "b", None)}}})

    def _new_replica_set(self, index):
        return workload("ReplicaSet", f"app-{index}", "100m")

    def _edit_replica_set(self, item):
        self._api.patch(item, {"spec": {"replicas": self._rng.randrange(4)}})

    def _new_budget(self, index):
        return budget(f"app-{index}", minAvailable=1)

    def _edit_budget(self, item):
        self._api.patch_status(item, {"observedGeneration": 1,
                                      "disruptionsAllowed": self._rng.randrange(3)})
