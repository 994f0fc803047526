"""A small random cluster, and probes: the waiting pods that are asked about."""
from agreement.dice import Dice
from agreement.install import DELETING
from agreement.nodes import NODE_NAMES, make_node
from agreement.pods import (FILLER_CLASS, NAMESPACE_LABELS, NAMESPACES, OVERHEAD_CLASS,
                            PATIENT_CLASS, PodMaker, start_resize)
from agreement.storage import Storage


class Cluster:
    """The same seed gives the same objects."""

    def __init__(self, seed, probe_count):
        dice = Dice(seed)
        self.seed = seed
        self.namespaces = {name: dice.labels(NAMESPACE_LABELS) for name in NAMESPACES}
        names = NODE_NAMES[:dice.randint(4, len(NODE_NAMES))]
        self.nodes = [make_node(dice, name) for name in names]
        self.storage = Storage(dice, names)
        maker = PodMaker(dice, self.storage)
        # Some are bound to a node that has gone.
        self.bound_pods = [maker.make(f"bound-{index}", dice.pick("gone", *names * 3))
                           for index in range(len(names) * dice.randint(2, 4))]
        for pod in self.bound_pods:
            if dice.chance(0.15):
                pod["metadata"] |= DELETING
            elif dice.chance(0.08):
                pod["status"] = {"phase": dice.pick("Succeeded", "Failed")}
            elif dice.chance(0.35):
                start_resize(dice, pod)
        self.storage.attach_some(names)
        self.probes = [maker.make(f"probe-{index}") for index in range(probe_count)]
        if seed % 2 == 0:
            self._make_some_expendable(dice)

    def _make_some_expendable(self, dice):
        """Filters do not preempt, so they speak for the whole scheduler only if no probe may."""
        for pod in self.bound_pods:
            if dice.chance(0.4):
                pod["spec"]["priorityClassName"] = FILLER_CLASS["metadata"]["name"]
        for pod in self.probes:
            pod["spec"]["priorityClassName"] = PATIENT_CLASS["metadata"]["name"]

    def objects(self):
        """Each comes after those whose UID it needs."""
        return [FILLER_CLASS, PATIENT_CLASS, OVERHEAD_CLASS, *self.nodes, *self.storage.settings,
                *self.storage.attachments, *self.bound_pods, *self.probes, *self.storage.claims,
                *self.storage.volumes]
