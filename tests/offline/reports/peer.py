"""Plays Cluster Autoscaler in a history of snapshots. Its Events are worded as the real one's."""
import json
import shutil

from support.objects import time_at

from .shell import History, short

PEER = "cluster-autoscaler"
HARD_TAINT = "ToBeDeletedByClusterAutoscaler=1772366400:NoSchedule"
SOFT_TAINT = "DeletionCandidateOfClusterAutoscaler=1772366400:PreferNoSchedule"
STATUS_MAP = {"kind": "ConfigMap", "namespace": "kube-system", "name": "cluster-autoscaler-status"}


def resized(replicas, by=PEER, **more):
    """A patch for a group. `by` is the field manager, or None for a dump without them."""
    managers = by and [{"manager": by, "operation": "Update", "subresource": "scale",
                        "fieldsV1": {"f:spec": {"f:replicas": {}}}}]
    return {"replicas": replicas, "raw": {"metadata": {"managedFields": managers}}} | more


def event(name, reason, message, at, subject=STATUS_MAP, source=PEER):
    return {"apiVersion": "v1", "kind": "Event", "type": "Normal", "reason": reason,
            "metadata": {"name": name, "namespace": subject["namespace"]}, "message": message,
            "involvedObject": subject, "source": {"component": source}, "lastTimestamp": at}


def order_events(group_id, before, after, at, **options):
    """It tells of an order before it gives it, and again afterwards."""
    sizes = f"{after} instead of {before} (max: 10)"
    messages = {f"setting-{before}-{after}": f"Scale-up: setting group {group_id} size to {sizes}",
                f"set-{before}-{after}": f"Scale-up: group {group_id} size set to {sizes}"}
    return {name: event(name, "ScaledUpGroup", message, at, **options)
            for name, message in messages.items()}


def refusal_event(pod, at):
    return event(f"{pod}.refused", "NotTriggerScaleUp",
                 "pod didn't trigger scale-up: 1 in backoff after failed scale-up", at,
                 {"kind": "Pod", "namespace": "default", "name": pod})


def told(reason, message, offset):
    """A patch for `objects`."""
    return {reason: event(reason.lower(), reason, message, time_at(offset))}


def compared(plimsoll, *flags):
    return json.loads(plimsoll.run("compare", "--output=json", *flags).stdout)


def verdicts(plimsoll, *flags):
    """Each row as "class reason subject seen_delta planned_delta writer"."""
    return [" ".join(str(value) for value in (
        row["class"], row["reason"], row["node"] or row["node_group"].split("/")[-1],
        row["seen_delta"], row["planned_delta"], row["writer"] or "-"))
        for row in compared(plimsoll, *flags)["comparisons"]]


class Shadow(History):
    flags = ()  # of every pass

    def copy_to(self, folder):
        copy = Shadow(folder)
        copy.cluster, copy.flags = self.cluster, self.flags
        shutil.copy(self.db, copy.db)
        return copy

    def at(self, offsets, *flags, **patch):
        super().at(offsets, *self.flags, *flags, **patch)

    def verdicts(self, *flags):
        return verdicts(self.plimsoll, *flags)

    def only(self, column):
        ((value,),) = self.plimsoll.rows(f"SELECT {column} FROM comparisons")
        return short(value)
