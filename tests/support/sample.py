"""A small cluster for tests that are not about planning: one pass grows one group by two."""
from support.objects import expand, merge, time_at

GROUP = "MachineDeployment/fleet/a"
NOW = time_at(0)
CLUSTER = {
    "groups": {"a": {"nodes": {"a1": {}}},
               "tiny": {"capacity": {"cpu": "500m"}, "openshift": {"vCPU": 1, "memoryMb": 1024}}},
    "workloads": {"busy": {"running": {"a1": 1}, "cpu": 4}, "web": {"pending": 3, "cpu": 2}},
}


def sample(**patch):
    return expand(merge(CLUSTER, patch))


def as_list(objects):
    return {"apiVersion": "v1", "items": objects, "kind": "List", "metadata": {}}


def scale_ups(plimsoll):
    return plimsoll.rows("SELECT node_group, delta FROM decisions WHERE kind = 'scale-up'")
