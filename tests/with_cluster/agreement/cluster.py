"""A small random cluster, and probes: the waiting pods that are asked about."""
from agreement.random_choices import RandomChoices
from agreement.install import DELETING
from agreement.nodes import NODE_NAMES, make_node
from agreement.pods import (FILLER_CLASS, NAMESPACE_LABELS, NAMESPACES, OVERHEAD_CLASS,
                            NO_PREEMPT_CLASS, PodMaker, start_resize)
from agreement.storage import Storage


class Cluster:
    """The same seed gives the same objects."""

    def __init__(self, seed, probe_count):
        rng = RandomChoices(seed)
        self.seed = seed
        self.namespaces = {name: rng.labels(NAMESPACE_LABELS) for name in NAMESPACES}
        names = NODE_NAMES[:rng.randint(4, len(NODE_NAMES))]
        self.nodes = [make_node(rng, name) for name in names]
        self.storage = Storage(rng, names)
        maker = PodMaker(rng, self.storage)
        # Some are bound to a node that has gone.
        self.bound_pods = [maker.make(f"bound-{index}", rng.pick("gone", *names * 3))
                           for index in range(len(names) * rng.randint(2, 4))]
        for pod in self.bound_pods:
            if rng.chance(0.15):
                pod["metadata"] |= DELETING
            elif rng.chance(0.08):
                pod["status"] = {"phase": rng.pick("Succeeded", "Failed")}
            elif rng.chance(0.35):
                start_resize(rng, pod)
        self.storage.attach_some(names)
        self.probes = [maker.make(f"probe-{index}") for index in range(probe_count)]
        if seed % 2 == 0:
            self._make_some_expendable(rng)

    def _make_some_expendable(self, rng):
        """Filters do not preempt, so they speak for the whole scheduler only if no probe may."""
        for pod in self.bound_pods:
            if rng.chance(0.4):
                pod["spec"]["priorityClassName"] = FILLER_CLASS["metadata"]["name"]
        for pod in self.probes:
            pod["spec"]["priorityClassName"] = NO_PREEMPT_CLASS["metadata"]["name"]

    def objects(self):
        """Each comes after those whose UID it needs."""
        return [FILLER_CLASS, NO_PREEMPT_CLASS, OVERHEAD_CLASS, *self.nodes, *self.storage.settings,
                *self.storage.attachments, *self.bound_pods, *self.probes, *self.storage.claims,
                *self.storage.volumes]
