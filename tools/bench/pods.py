"""Workloads, and pods with the probes, variables, volumes and statuses that make real ones big."""
from dataclasses import dataclass

from bench import nodes
from stand_in.api import Object

NAMESPACE = "default"
PODS_PER_WORKLOAD = 100
BURST_WORKLOADS = 50


@dataclass(frozen=True)
class Workload:
    """A controller and its pods. The pods of a StatefulSet or a Job each have their own label."""
    name: str
    cpu_millicores: int = 500
    memory_gib: int = 1
    avoids_itself: bool = False  # by anti-affinity over hostnames
    spread_key: str = ""
    kind: str = "ReplicaSet"
    replicas: int = PODS_PER_WORKLOAD

    @property
    def api_version(self) -> str:
        return "batch/v1" if self.kind == "Job" else "apps/v1"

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
    return [Workload(f"{'spread' if spread else 'burst'}-{i:02}", 1100 + 50 * i, 1 + i % 6,
                     spread, nodes.ZONE if spread else "") for i in range(BURST_WORKLOADS)]


def varied_services(pod_count: int) -> list[Workload]:
    """Half of the pods are in StatefulSets, and the rest in Deployments of three and in Jobs."""
    return [
        *(Workload(f"set-{i:04}", 300 + 3 * i, spread_key=nodes.ZONE, kind="StatefulSet")
          for i in range(pod_count // 2 // PODS_PER_WORKLOAD)),
        *(Workload(f"app-{i:05}", 200 + i * 7 % 600, 1 + i % 2, i % 2 == 0,
                   nodes.HOSTNAME if i % 2 else "", replicas=3) for i in range(pod_count // 8)),
        *(Workload(f"job-{i:05}", 200 + i * 13 % 600, kind="Job", replicas=1)
          for i in range(pod_count // 8))]


def varied_burst() -> list[Workload]:
    return [Workload("new-set", 2000, 2, spread_key=nodes.ZONE, kind="StatefulSet", replicas=600),
            *(Workload(f"new-job-{i:03}", 2000 + 7 * i, 1 + i % 6, kind="Job", replicas=1)
              for i in range(300)),
            *(Workload(f"huge-job-{i:03}", 64_000 + i, kind="Job", replicas=1) for i in range(100))]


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
    own_pods = {"labelSelector": {"matchLabels": {"app": workload.name}}}
    if workload.avoids_itself:
        spec["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
            own_pods | {"topologyKey": nodes.HOSTNAME}]}}
    if workload.spread_key:
        spec["topologySpreadConstraints"] = [
            {"topologyKey": workload.spread_key, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
             **own_pods}]
    return {"metadata": {"labels": {"app": workload.name}}, "spec": spec}


def controller(workload: Workload) -> Object:
    spec: Object = {"template": _template(workload)}
    if workload.kind == "Job":
        spec["template"]["spec"]["restartPolicy"] = "Never"
    else:
        spec |= {"replicas": workload.replicas, "selector": {"matchLabels": {"app": workload.name}}}
    return {"apiVersion": workload.api_version, "kind": workload.kind, "spec": spec,
            "metadata": {"name": workload.name, "namespace": NAMESPACE}}


def pod(workload: Workload, owner_uid: str, who: Identity) -> Object:
    item: Object = _template(workload) | {"apiVersion": "v1", "kind": "Pod"}
    item["metadata"] |= {
        "name": who.name, "generateName": f"{workload.name}-", "namespace": NAMESPACE,
        "ownerReferences": [{"apiVersion": workload.api_version, "kind": workload.kind,
                             "controller": True, "name": workload.name, "uid": owner_uid}]}
    if workload.kind != "ReplicaSet":
        item["metadata"]["labels"]["pod-name"] = who.name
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
