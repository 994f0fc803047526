"""Inputs that have no reason code of their own. That one was exercised shows in how many answers
change when it is left out of a snapshot."""
import copy

from agreement.storage import INLINE_DRIVERS, STORAGE_V1

KINDS = {"v1": ["Namespace", "Node", "Pod", "PersistentVolume", "PersistentVolumeClaim"],
         STORAGE_V1: ["StorageClass", "CSIDriver", "CSINode", "CSIStorageCapacity",
                      "VolumeAttachment"]}


def drop_container_statuses(item):
    for key in "containerStatuses", "initContainerStatuses":
        item.get("status", {}).pop(key, None)


def drop_resize_condition(item):
    if item["kind"] == "Pod" and "nodeName" in item["spec"]:
        item["status"].pop("conditions", None)


def drop_attachment(item):
    if item["kind"] == "VolumeAttachment":
        del item["spec"]


def drop_in_tree_limits(item):
    if item["kind"] == "CSINode":
        item["spec"]["drivers"] = [each for each in item["spec"]["drivers"] or []
                                   if each["name"] not in INLINE_DRIVERS.values()]


def drop_preemption_policy(item):
    item.get("spec", {}).pop("preemptionPolicy", None)


INPUTS = {"resize in progress": drop_container_statuses,
          "infeasible resize": drop_resize_condition,
          "VolumeAttachment": drop_attachment,
          "in-tree volume in a pod": drop_in_tree_limits,
          "preemptionPolicy": drop_preemption_policy}


def take_snapshot(api):
    return [item for version, kinds in KINDS.items() for kind in kinds
            for item in api.items(version, kind)]


def without(name, snapshot):
    items = copy.deepcopy(snapshot)
    for item in items:
        INPUTS[name](item)
    return items
