"""Workloads, and pods with the probes, variables, volumes and statuses that make real ones big."""
from dataclasses import dataclass

from bench import nodes
from stand_in.api import Object

NAMESPACE = "default"
PODS_PER_WORKLOAD = 100
BURST_WORKLOADS = 50


@dataclass(frozen=True)
class Workload:
    """A ReplicaSet. `spread` adds hostname anti-affinity and zone spread among its own pods."""
    name: str
    cpu_millicores: int = 500
    memory_gib: int = 1
    spread: bool = False

    def pod_name(self, index: int) -> str:
        return f"{self.name}-{index:05}"


@dataclass(frozen=True)
class Identity:
    """All that differs between the pods of a workload. Each field has a constant length."""
    name: str
    token_volume: str
    container_id: str
    address: str
    node_name: str = ""  # empty while it is pending
    node_address: str = ""


def identity(workload: Workload, index: int, serial: int = 0, node: int | None = None) -> Identity:
    name = workload.pod_name(index)
    digest = nodes.digest(name)
    place = () if node is None else (nodes.node_name(node), nodes.node_address(node))
    return Identity(name, f"kube-api-access-{digest[-5:]}", digest, nodes.address(10, serial),
                    *place)


def service(number: int) -> Workload:
    return Workload(f"service-{number:04}")


def burst(spread: bool) -> list[Workload]:
    return [Workload(f"{'spread' if spread else 'burst'}-{i:02}", 1100 + 50 * i, 1 + i % 6, spread)
            for i in range(BURST_WORKLOADS)]


def _image(workload: Workload) -> str:
    return f"registry.example/team/{workload.name}:1.4.2"


def _template(workload: Workload) -> Object:
    probe = {"httpGet": {"path": "/healthz", "port": 8080}}
    spec: Object = {
        "serviceAccountName": "default",
        "containers": [{
            "name": "app", "image": _image(workload),
            "env": [{"name": f"SETTING_{n}", "value": f"value-{n}"} for n in range(3)],
            "ports": [{"containerPort": 8080}], "readinessProbe": probe, "livenessProbe": probe,
            "resources": {"requests": {"cpu": f"{workload.cpu_millicores}m",
                                       "memory": f"{workload.memory_gib}Gi"}}}]}
    if workload.spread:
        own_pods = {"labelSelector": {"matchLabels": {"app": workload.name}}}
        spec["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
            own_pods | {"topologyKey": nodes.HOSTNAME}]}}
        spec["topologySpreadConstraints"] = [
            {"topologyKey": nodes.ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
             **own_pods}]
    return {"metadata": {"labels": {"app": workload.name}}, "spec": spec}


def replica_set(workload: Workload) -> Object:
    return {"apiVersion": "apps/v1", "kind": "ReplicaSet",
            "metadata": {"name": workload.name, "namespace": NAMESPACE},
            "spec": {"replicas": PODS_PER_WORKLOAD, "template": _template(workload),
                     "selector": {"matchLabels": {"app": workload.name}}}}


def pod(workload: Workload, owner_uid: str, who: Identity) -> Object:
    item: Object = _template(workload) | {"apiVersion": "v1", "kind": "Pod"}
    item["metadata"] |= {
        "name": who.name, "generateName": f"{workload.name}-", "namespace": NAMESPACE,
        "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "controller": True,
                             "name": workload.name, "uid": owner_uid}]}
    # As admission adds it: under a name of its own in each pod, so no two specs are equal.
    item["spec"]["volumes"] = [{"name": who.token_volume, "projected": {"sources": [
        {"serviceAccountToken": {"path": "token", "expirationSeconds": 3607}},
        {"configMap": {"name": "kube-root-ca.crt"}}]}}]
    item["spec"]["containers"][0]["volumeMounts"] = [
        {"name": who.token_volume, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}]
    item["spec"]["nodeName"] = who.node_name
    return item


def running_status(workload: Workload, who: Identity) -> Object:
    now = nodes.now()
    return {
        "phase": "Running", "startTime": now, "hostIP": who.node_address, "podIP": who.address,
        "podIPs": [{"ip": who.address}],
        "conditions": [{"type": name, "status": "True", "lastTransitionTime": now}
                       for name in ("Initialized", "Ready", "ContainersReady", "PodScheduled")],
        "containerStatuses": [{
            "name": "app", "ready": True, "started": True, "restartCount": 0,
            "state": {"running": {"startedAt": now}}, "image": _image(workload),
            "imageID": f"sha256:{nodes.digest(workload.name)}",
            "containerID": f"containerd://{who.container_id}"}]}


def unschedulable_status() -> Object:
    return {"conditions": [{
        "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
        "message": "no nodes are available: Insufficient cpu.", "lastTransitionTime": nodes.now()}]}
