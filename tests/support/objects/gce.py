"""Managed instance groups as the Compute API gives them and gcloud prints them, with their Nodes.

migs: NAME ->
    zone, min, max      us-central1-a, 0, 10. It gets a --nodes flag unless `named` is false
    size                its targetSize; one for each of `nodes` that is not being deleted
    type                custom-1-16384; a name from MACHINE_TYPES also makes that object
    env                 its kube-env, as text; false for no template at all
    properties, raw     patches for its template's properties, and for the group
    nodes               NAME -> node: an instance and its Node, both of that name
    node                what all of its nodes have in common
node, besides the keys in groups.py:
    action, status      the instance's currentAction and instanceStatus, NONE and RUNNING
    error               "CODE: message" of its last attempt, or a list; it then has no Node
    instance            false for none
"""
import zlib

from .common import check_keys, merge
from .groups import node_objects

PROJECT, ZONE = "example", "us-central1-a"
BASE = f"https://www.googleapis.com/compute/v1/projects/{PROJECT}"
MACHINE_TYPES = {"n1-standard-4": (4, 15360), "n2-standard-2": (2, 8192)}
MIG_KEYS = {"zone", "min", "max", "named", "size", "type", "env", "properties", "raw", "nodes",
            "node"}


def group_url(name, zone=ZONE):
    return f"{BASE}/zones/{zone}/instanceGroups/{name}"


def template_url(name):
    return f"{BASE}/global/instanceTemplates/{name}"


def provider_id(name, zone=ZONE):
    return f"gce://{PROJECT}/{zone}/{name}"


def manager(name, size, zone=ZONE, template=None):
    link = f"{BASE}/zones/{zone}/instanceGroupManagers/{name}"
    return {"kind": "compute#instanceGroupManager", "name": name, "selfLink": link,
            "id": str(zlib.crc32(link.encode())), "zone": f"{BASE}/zones/{zone}",
            "instanceGroup": group_url(name, zone), "baseInstanceName": name,
            "instanceTemplate": template_url(template or name), "targetSize": size}


def instance_template(name, machine_type, kube_env, properties=None):
    metadata = {"kind": "compute#metadata", "items": [{"key": "kube-env", "value": kube_env}]}
    return {"kind": "compute#instanceTemplate", "name": name, "selfLink": template_url(name),
            "properties": merge({"machineType": machine_type, "metadata": metadata},
                                properties or {})}


def machine_type(name, zone=ZONE):
    cpus, memory = MACHINE_TYPES[name]
    return {"kind": "compute#machineType", "name": name, "zone": zone, "guestCpus": cpus,
            "memoryMb": memory, "selfLink": f"{BASE}/zones/{zone}/machineTypes/{name}"}


def error_list(errors):
    return [dict(zip(("code", "message"), error.split(": ", 1)))
            for error in ([errors] if isinstance(errors, str) else errors)]


def managed_instance(name, zone=ZONE, action=None, status=None, error=None):
    action = action or ("CREATING" if error else "NONE")
    made = {"instance": f"{BASE}/zones/{zone}/instances/{name}", "name": name,
            "currentAction": action}
    if status or action != "CREATING":
        made["instanceStatus"] = status or "RUNNING"
    if error:
        made["lastAttempt"] = {"errors": {"errors": error_list(error)}}
    return made


def mig_objects(name, mig):
    check_keys(mig, MIG_KEYS)
    zone, type_name = mig.get("zone", ZONE), mig.get("type", "custom-1-16384")
    common = merge({"capacity": {"cpu": 1}, "zone": zone}, mig.get("node", {}))
    nodes = {key: merge(common, node) for key, node in mig.get("nodes", {}).items()}
    size = mig.get("size", sum(node.get("action") != "DELETING" for node in nodes.values()))
    yield merge(manager(name, size, zone), mig.get("raw", {}))
    if mig.get("env") is not False:
        yield instance_template(name, type_name, mig.get("env", ""), mig.get("properties"))
    if type_name in MACHINE_TYPES:
        yield machine_type(type_name, zone)
    for key, node in nodes.items():
        state = {part: node.pop(part) for part in ("action", "status", "error") if part in node}
        if node.pop("instance", True):
            yield managed_instance(key, zone, **state)
        linked = {"registered": "error" not in state,
                  "raw": {"spec": {"providerID": provider_id(key, zone)}}}
        yield from node_objects(key, merge(linked, node))


def mig_flags(migs):
    return ["--cloud-provider=gce"] + [
        f"--nodes={mig.get('min', 0)}:{mig.get('max', 10)}:{group_url(name, mig.get('zone', ZONE))}"
        for name, mig in migs.items() if mig.get("named", True)]
