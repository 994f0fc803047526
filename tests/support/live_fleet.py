"""Clusters with running nodes, for tests of what removes them.

Nothing moves unless the test calls `step`, so no test depends on how fast a pass is. For the same
reason a timer is either zero or far longer than any test.
"""
from stand_in import Cue, StandIn
from stand_in.api import path_of
from stand_in.objects import REVISION, is_marked_for_deletion, name_of, new_machine_set
from support.live import LiveCluster
from support.live_objects import group, pod, workload
from support.server import wait_for

AUTOSCALER = "cluster-autoscaler.kubernetes.io/"
HARD_TAINT = "ToBeDeletedByClusterAutoscaler"
SOFT_TAINT = "DeletionCandidateOfClusterAutoscaler"
READS = {"get", "list", "watch"}


def is_routine(target):
    """Whether any live pass may write it: the Lease, an Event or the status ConfigMap."""
    return (target["resource"] in ("leases", "events")
            or target.get("name") == "cluster-autoscaler-status")


def writes(events):
    """The (verb, resource, name) of each audit event that does more than `is_routine`."""
    return [(event["verb"], event["objectRef"].get("subresource", event["objectRef"]["resource"]),
             event["objectRef"].get("name")) for event in events
            if event["verb"] not in READS and not is_routine(event["objectRef"])]


class Fleet(LiveCluster):
    """A Machine and its Node have the same name, by which both are known here."""
    flags = ("--scale-down-unneeded-time=0s", "--scale-down-delay-after-add=0s",
             "--node-delete-delay-after-taint=0s")

    def __init__(self, plane, plimsoll, stand_in=StandIn):
        super().__init__(plane, plimsoll)
        self.stand_in = stand_in(self.api)
        self.cues = self.stand_in.cues
        self.step = self.stand_in.step
        self._machine_version = None
        self._owners = {}

    def add_group(self, declared, cue=None):
        """Creates it and its Machines. Returns their names."""
        if declared["apiVersion"].startswith("machine.openshift.io/"):
            self.flags += ("--cloud-provider=openshift",)
        self._machine_version = declared["apiVersion"]
        self.cues[name_of(declared)] = cue or Cue()
        before = self.machines()
        self.create(declared)
        self.step()
        return sorted(self.machines().keys() - before)

    def add_instances(self, declared, *cues):
        """Like `add_group`, with a cue for each of its Machines."""
        names = self.add_group(declared, Cue(never_register=True))
        self.cues.update(zip(names, cues, strict=True))
        del self.cues[name_of(declared)]
        self.step()
        return names

    def run_pod(self, name, node, cpu="500m", owner="ReplicaSet", annotations=None, **spec):
        created = self.create(self.owned_pod(name, cpu, owner, annotations, nodeName=node, **spec))
        self.stand_in.step_pods()
        return created

    def owned_pod(self, name, cpu="500m", owner="ReplicaSet", annotations=None, **spec):
        """Its owner is only an object: no controller makes the pod again."""
        item = pod(name, cpu, labels={"app": name}, **spec)
        item["metadata"]["annotations"] = annotations or {}
        if owner:
            if owner not in self._owners:
                self._owners[owner] = self.create(workload(owner, "owner", "10m"))
            item["metadata"]["ownerReferences"] = [{
                "apiVersion": "apps/v1", "kind": owner, "name": "owner", "controller": True,
                "uid": self._owners[owner]["metadata"]["uid"]}]
        return item

    def begin_rollout(self, deployment):
        """Gives it a new, empty MachineSet. Returns the old one, which keeps its Machines."""
        (old,) = self.api.items(deployment["apiVersion"], "MachineSet")
        edited = self.api.patch(deployment, {"spec": {"template": {"spec": {"version": "v2.0.0"}}}})
        new = new_machine_set(edited)
        new["metadata"]["annotations"][REVISION] = "2"
        self.create(new)
        return old

    def reconcile_until(self, condition, *flags, step=True, **options):
        def attempt():
            self.reconcile(*flags, **options)
            if step:
                self.step()
            return condition()
        wait_for(attempt, "passes to have their effect")

    def writes_of_pass(self, *flags, **options):
        requests = self.plane.audit()
        self.reconcile(*flags, **options)
        return writes(requests())

    def nodes(self):
        return {name_of(each): each for each in self.api.items("v1", "Node")}

    def machines(self):
        return {name_of(each): each for each in self.api.items(self._machine_version, "Machine")}

    def edit_node(self, name, annotations=None, **spec):
        self.api.patch(self.nodes()[name],
                       {"metadata": {"annotations": annotations or {}}, "spec": spec})

    def set_replicas(self, declared, replicas, manager):
        self.api.call("PATCH", f"{path_of(declared)}?fieldManager={manager}",
                      {"spec": {"replicas": replicas}}, "application/merge-patch+json")

    def taints(self, node):
        return [taint["key"] for taint in self.nodes()[node]["spec"].get("taints", [])]

    def marked_machines(self):
        return [name for name, each in self.machines().items() if is_marked_for_deletion(each)]

    def marks(self):
        """Every taint, cordon and annotation of the kinds that a removal sets, by name."""
        found = {}
        for each in [*self.nodes().values(), *self.machines().values()]:
            marks = {key for key in each["metadata"].get("annotations", {})
                     if key.startswith("plimsoll.io/") or key.endswith("delete-machine")}
            marks |= {taint["key"] for taint in each["spec"].get("taints", [])}
            marks |= {"cordon"} if each["spec"].get("unschedulable") else set()
            if marks:
                found.setdefault(name_of(each), set()).update(marks)
        return found

    def outcomes(self):
        return self.plimsoll.rows(
            "SELECT kind, outcome, outcome_reason FROM decisions ORDER BY decision_id")

    def actions(self):
        return self.plimsoll.rows("SELECT action, subject FROM actions ORDER BY action_id")

    def verdict(self, node):
        (row,) = self.plimsoll.rows(
            "SELECT verdict, reason FROM node_verdicts WHERE node = ? AND last_run IS NULL", node)
        return row

    def cooldowns(self):
        return {cause.removeprefix("--scale-down-delay-after-") for (cause,)
                in self.plimsoll.rows("SELECT cause FROM timers WHERE kind = 'cooldown'")}

    def backoffs(self):
        """The cause of each, by the group's name."""
        return {node_group.split("/")[-1]: cause for node_group, cause in self.plimsoll.rows(
            "SELECT node_group, cause FROM timers WHERE kind = 'backoff'")}


class Drain(Fleet):
    """A group of two nodes. `busy` stays, and has room for the one pod of `idle`, default/web."""

    def __init__(self, plane, plimsoll, **options):
        super().__init__(plane, plimsoll)
        self.workers = group("workers", replicas=2, **options)
        self.busy, self.idle = self.add_group(self.workers)
        self.run_pod("anchor", self.busy, "2500m")
        self.web = self.run_pod("web", self.idle)

    def begin(self, *flags):
        """Runs the pass that taints and evicts. The pod has not ended yet."""
        self.reconcile(*flags)
        assert self.outcomes() == [("scale-down", "pending", None)]
        assert HARD_TAINT in self.taints(self.idle)

    def empty(self):
        """The next pass will mark the Machine and lower replicas."""
        self.begin()
        self.step()

    def assert_only_idle_went(self):
        assert self.stand_in.removed == [self.idle]
        assert (self.replicas(self.workers), self.resizes(self.workers)) == (1, 1)
        assert self.marks() == {}
