"""Expands a compact description of a cluster into the objects that kubectl would print.

A cluster is a map with any of the keys below. Every part is a map by name, so that a merge patch
can change or remove one thing. Times are offsets from START, such as -2h or 1h30m. Wherever `raw`
is allowed, it is a merge patch that is applied to the finished object.

groups: NAME ->
    api, kind, namespace    cluster.x-k8s.io/v1beta2, MachineDeployment, fleet; the Machine API
                            (`api: openshift`) has a MachineSet in openshift-machine-api
    name, cluster, labels   its key, prod, none
    min, max                0 and 10; false leaves the annotation out
    replicas                one for each of `nodes` that is not being deleted
    capacity, openshift     annotations of either dialect, by the name after the slash
    infrastructure          the status of its infrastructure template. With none of these three,
                            `capacity` is 4 CPUs and 16Gi
    options, annotations    autoscaling-options-NAME; any other annotation
    template, raw           patches for spec.template, and for the whole
    nodes                   NAME -> node: a Machine and its Node, both of that name
    node                    what all of its nodes have in common
nodes: NAME -> node, for those in no group
    capacity, allocatable   patches on the CPU and memory of the group's `capacity`, and 110 pods
    labels, annotations
    taints                  a list of KEY=VALUE:Effect
    ready, cordoned         true, false
    created, deleted        when the Machine and the Node were created (-1d); the Machine deleted
    registered              false for a Machine that has no Node
    machine                 a patch for the Machine, or false for none
    raw                     a patch for the Node
workloads: NAME ->
    pending                 how many pods are unschedulable: NAME-0, NAME-1...
    running                 NODE -> how many pods run there: NAME-NODE-0...
    cpu, memory, requests   1, 1Gi, and any other requests of the one container
    selector, priority      nodeSelector; 0
    tolerations             a list of KEY (any value), KEY=VALUE:Effect, or a raw toleration
    affinity                required node affinity: a list of terms, each a list of
                            "KEY OPERATOR VALUE..."
    namespace, labels, annotations, created      default, app=NAME, none, -1h
    owner                   the controller's kind, ReplicaSet; false for none; Node for static pods
    spec, raw               patches for each pod's spec, and for the whole
daemonsets: NAME -> the same, in kube-system; also makes the DaemonSet
priorities: the priority expander's map, or the text to store in its place
objects: ANY NAME -> an object, as it is but for a UID and a creation time
"""
import re
import uuid
from datetime import datetime, timedelta, timezone

import yaml

START = datetime(2026, 3, 1, 12, tzinfo=timezone.utc)
UPSTREAM = "capacity.cluster-autoscaler.kubernetes.io/"
MACHINE_API = "machine.openshift.io"
USUAL_SIZE = {"cpu": "4", "memory": "16Gi"}

CLUSTER_KEYS = {"groups", "nodes", "workloads", "daemonsets", "priorities", "objects"}
GROUP_KEYS = {"api", "kind", "namespace", "name", "cluster", "labels", "min", "max", "replicas",
              "capacity", "openshift", "infrastructure", "options", "annotations", "template",
              "raw", "nodes", "node"}
NODE_KEYS = {"capacity", "allocatable", "labels", "annotations", "taints", "ready", "cordoned",
             "created", "deleted", "registered", "machine", "raw"}
WORKLOAD_KEYS = {"pending", "running", "cpu", "memory", "requests", "selector", "priority",
                 "tolerations", "affinity", "namespace", "labels", "annotations", "created",
                 "owner", "spec", "raw"}


def time_at(offset):
    """RFC 3339 text for an offset from START."""
    text = str(offset)
    assert re.fullmatch(r"0|-?(\d+[dhms])+", text), f"{text} is not an offset such as 10m"
    units = {"d": 86400, "h": 3600, "m": 60, "s": 1}
    seconds = sum(int(count) * units[unit] for count, unit in re.findall(r"(\d+)(\w)", text))
    moment = START + timedelta(seconds=-seconds if text.startswith("-") else seconds)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def merge(base, patch):
    """A JSON merge patch: maps merge, null removes, and anything else replaces."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge(merged.get(key), value)
    return merged


def check_keys(description, known):
    unknown = set(description) - set(known)
    assert not unknown, f"unknown keys: {unknown}"


def texts(values, prefix=""):
    return {prefix + key: str(value) for key, value in (values or {}).items()}


def uid_of(*identity):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, identity))))


def make_object(api, kind, name, namespace=None, created="-1d", metadata=None, **body):
    identity = {"name": name, "namespace": namespace, "uid": uid_of(kind, namespace, name),
                "creationTimestamp": time_at(created), "resourceVersion": "1"}
    filled = {key: value for key, value in (identity | (metadata or {})).items() if value}
    return {"apiVersion": api, "kind": kind, "metadata": filled} | body


def owned_by(api, kind, name, namespace):
    return [{"apiVersion": api, "kind": kind, "name": name, "controller": True,
             "uid": uid_of(kind, namespace, name)}]


def parse_taint(text):
    mark, _, effect = text.partition(":")
    key, _, value = mark.partition("=")
    return {name: part for name, part in dict(key=key, value=value, effect=effect).items() if part}


def provider_id(name):
    return f"example:///zone-a/{name}"


def make_node(name, node):
    check_keys(node, NODE_KEYS)
    capacity = texts(merge(USUAL_SIZE | {"pods": 110}, node.get("capacity", {})))
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux",
              "kubernetes.io/arch": "amd64"}
    created = node.get("created", "-1d")
    ready = {"type": "Ready", "status": str(node.get("ready", True)),
             "lastTransitionTime": time_at(created)}
    made = make_object(
        "v1", "Node", name, created=created,
        metadata={"labels": labels | texts(node.get("labels")),
                  "annotations": texts(node.get("annotations"))},
        spec={"providerID": provider_id(name), "unschedulable": node.get("cordoned", False),
              "taints": [parse_taint(taint) for taint in node.get("taints", [])]},
        status={"capacity": capacity, "allocatable": capacity | texts(node.get("allocatable")),
                "conditions": [ready]})
    return merge(made, node.get("raw", {}))


class Group:
    """A scaled object, and all that hangs from it."""

    def __init__(self, key, group):
        check_keys(group, GROUP_KEYS)
        self.given = group
        self.name = group.get("name", key)
        api = group.get("api", "cluster.x-k8s.io/v1beta2")
        self.api = f"{MACHINE_API}/v1beta1" if api == "openshift" else api
        self.api_group = self.api.split("/")[0]
        self.is_machine_api = self.api_group == MACHINE_API
        self.kind = group.get("kind", "MachineSet" if self.is_machine_api else "MachineDeployment")
        self.namespace = group.get("namespace",
                                   "openshift-machine-api" if self.is_machine_api else "fleet")
        self.cluster = {} if self.is_machine_api else {"clusterName": group.get("cluster", "prod")}
        self.member_labels = {f"{self.api_group}/{self.kind[len('Machine'):].lower()}-name":
                              self.name}
        is_described = group.keys() & {"capacity", "openshift", "infrastructure"}
        self.capacity = group.get("capacity", {} if is_described else USUAL_SIZE)
        size = {key: value for key, value in self.capacity.items() if key in USUAL_SIZE}
        common = merge({"capacity": size}, group.get("node", {}))
        self.nodes = {name: merge(common, node) for name, node in group.get("nodes", {}).items()}
        self.replicas = group.get("replicas",
                                  sum("deleted" not in node for node in self.nodes.values()))

    def annotations(self):
        bounds = {f"{end}-size": self.given.get(end, usual)
                  for end, usual in (("min", 0), ("max", 10)) if self.given.get(end) is not False}
        return (texts(bounds, f"{self.api_group}/cluster-api-autoscaler-node-group-")
                | texts(self.capacity, UPSTREAM)
                | texts(self.given.get("openshift"), f"{MACHINE_API}/")
                | texts(self.given.get("options"), f"{self.api_group}/autoscaling-options-")
                | texts(self.given.get("annotations")))

    def machine_spec(self):
        if self.is_machine_api:
            return {"providerSpec": {"value": {"instanceType": "standard"}}}
        api = ({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1"}
               if self.api.endswith("v1beta1") else {"apiGroup": "infrastructure.cluster.x-k8s.io"})
        reference = api | {"kind": "ExampleMachineTemplate", "name": self.name}
        return self.cluster | {"infrastructureRef": reference}

    def spec(self):
        template = {"metadata": {"labels": self.member_labels}, "spec": self.machine_spec()}
        members = ({"providerIDList": [provider_id(name) for name in self.nodes]}
                   if self.kind == "MachinePool"
                   else {"selector": {"matchLabels": self.member_labels}})
        return self.cluster | members | {
            "replicas": self.replicas, "template": merge(template, self.given.get("template", {}))}

    def machine_owner(self):
        if self.kind == "MachineDeployment":
            return "MachineSet", f"{self.name}-set"
        return self.kind, self.name

    def machine_set(self):
        """A MachineDeployment copies its annotations, bounds included, to its MachineSets."""
        revision = {"machinedeployment.clusters.x-k8s.io/revision": "1"}
        return make_object(
            self.api, *self.machine_owner(), self.namespace, spec=self.spec(),
            status={"replicas": self.replicas},
            metadata={"labels": self.member_labels, "annotations": self.annotations() | revision,
                      "ownerReferences": owned_by(self.api, self.kind, self.name, self.namespace)})

    def machine(self, name, node):
        has_node = node.get("registered", True)
        made = make_object(
            self.api, "Machine", name, self.namespace, node.get("created", "-1d"),
            metadata={"labels": self.member_labels,
                      "deletionTimestamp": "deleted" in node and time_at(node["deleted"]),
                      "ownerReferences": owned_by(self.api, *self.machine_owner(), self.namespace)},
            spec=self.cluster | ({"providerID": provider_id(name)} if has_node else {}),
            status={"phase": "Running", "nodeRef": {"name": name}} if has_node
            else {"phase": "Provisioning"})
        return merge(made, node.get("machine", {}))

    def objects(self):
        metadata = {"labels": texts(self.given.get("labels")), "annotations": self.annotations(),
                    "generation": 1}
        yield merge(make_object(self.api, self.kind, self.name, self.namespace, "-30d", metadata,
                                spec=self.spec()), self.given.get("raw", {}))
        if self.kind == "MachineDeployment":
            yield self.machine_set()
        if "infrastructure" in self.given:
            yield make_object("infrastructure.cluster.x-k8s.io/v1beta2", "ExampleMachineTemplate",
                              self.name, self.namespace, status=self.given["infrastructure"])
        for name, node in self.nodes.items():
            if node.get("machine") is not False:
                yield self.machine(name, node)
            if node.get("registered", True):
                yield make_node(name, node)


def parse_toleration(given):
    if isinstance(given, dict):
        return given
    return parse_taint(given) | {"operator": "Equal" if "=" in given else "Exists"}


def parse_expression(text):
    key, operator, *values = text.split()
    return {"key": key, "operator": operator} | ({"values": values} if values else {})


def pod_spec(workload):
    requests = {"cpu": workload.get("cpu", 1), "memory": workload.get("memory", "1Gi")}
    resources = {"requests": texts(requests | workload.get("requests", {}))}
    spec = {"containers": [{"name": "main", "image": "example/app:1", "resources": resources}],
            "priority": workload.get("priority", 0)}
    if "selector" in workload:
        spec["nodeSelector"] = texts(workload["selector"])
    if "tolerations" in workload:
        spec["tolerations"] = [parse_toleration(given) for given in workload["tolerations"]]
    if "affinity" in workload:
        terms = [{"matchExpressions": [parse_expression(text) for text in term]}
                 for term in workload["affinity"]]
        spec["affinity"] = {"nodeAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    return merge(spec, workload.get("spec", {}))


def pod_labels(name, workload):
    return {"app": name} | texts(workload.get("labels"))


def make_pod(name, workload, index, node=None):
    namespace, created = workload.get("namespace", "default"), workload.get("created", "-1h")
    owner, annotations = workload.get("owner", "ReplicaSet"), texts(workload.get("annotations"))
    if owner == "Node":
        annotations["kubernetes.io/config.mirror"] = uid_of(name)
        owners = owned_by("v1", owner, node, None)
    else:
        owners = owner and owned_by("batch/v1" if owner == "Job" else "apps/v1", owner, name,
                                    namespace)
    condition = ({"type": "Ready", "status": "True"} if node else
                 {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"})
    made = make_object(
        "v1", "Pod", f"{name}-{node}-{index}" if node else f"{name}-{index}", namespace, created,
        metadata={"labels": pod_labels(name, workload), "annotations": annotations,
                  "ownerReferences": owners},
        spec=pod_spec(workload) | ({"nodeName": node} if node else {}),
        status={"phase": "Running" if node else "Pending",
                "conditions": [condition | {"lastTransitionTime": time_at(created)}]})
    return merge(made, workload.get("raw", {}))


def workload_objects(name, workload):
    check_keys(workload, WORKLOAD_KEYS)
    for index in range(workload.get("pending", 0)):
        yield make_pod(name, workload, index)
    for node, count in workload.get("running", {}).items():
        for index in range(count):
            yield make_pod(name, workload, index, node)


def daemonset_objects(name, given):
    workload = {"namespace": "kube-system", "owner": "DaemonSet"} | given
    template = {"metadata": {"labels": pod_labels(name, workload)}, "spec": pod_spec(workload)}
    yield make_object("apps/v1", "DaemonSet", name, workload["namespace"],
                      spec={"selector": {"matchLabels": {"app": name}}, "template": template})
    yield from workload_objects(name, workload)


def priority_map(priorities):
    text = priorities if isinstance(priorities, str) else yaml.safe_dump(priorities)
    return make_object("v1", "ConfigMap", "cluster-autoscaler-priority-expander", "kube-system",
                       data={"priorities": text})


def complete(given):
    metadata = given["metadata"]
    return merge(make_object(given["apiVersion"], given["kind"], metadata["name"],
                             metadata.get("namespace")), given)


def expand(cluster):
    """The objects of a cluster, as a list."""
    check_keys(cluster, CLUSTER_KEYS)
    objects = []
    for key, group in cluster.get("groups", {}).items():
        objects += Group(key, group).objects()
    objects += [make_node(name, node) for name, node in cluster.get("nodes", {}).items()]
    for name, workload in cluster.get("workloads", {}).items():
        objects += workload_objects(name, workload)
    for name, workload in cluster.get("daemonsets", {}).items():
        objects += daemonset_objects(name, workload)
    if "priorities" in cluster:
        objects.append(priority_map(cluster["priorities"]))
    return objects + [complete(given) for given in cluster.get("objects", {}).values()]
