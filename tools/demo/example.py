"""The example cluster of cluster.yaml with a day's load on it, and its objects as JSON."""
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

CLUSTER_API = "cluster.x-k8s.io/v1beta2"
CAPACITY = "capacity.cluster-autoscaler.kubernetes.io/"
LIFECYCLE = "example.com/lifecycle"
TEMPLATE_HASH = "7d9f"


@dataclass(frozen=True)
class Group:
    name: str
    cores: int
    memory_gib: int
    max_size: int
    lifecycle: str
    hourly_price: float
    annotations: dict[str, str]

    @property
    def id(self) -> str:
        return f"MachineDeployment/fleet/{self.name}"


@dataclass(frozen=True)
class Workload:
    namespace: str
    name: str
    millicores: int
    memory_mib: int
    replicas: Callable[[float], int]  # by the hour of the day
    lifecycle: str | None = None  # of the nodes that it must run on
    annotations: dict[str, str] = field(default_factory=dict)
    volumes: list[Json] = field(default_factory=list)


def between(start: float, end: float, replicas: int) -> Callable[[float], int]:
    return lambda hour: replicas if start <= hour < end else 0


def shoppers(night: int, lunch: int, evening: int) -> Callable[[float], int]:
    """Two waves on top of the night's load. Replicas come in threes, as after a slow autoscaler."""
    def replicas(hour: float) -> int:
        waves = (lunch * math.exp(-((hour - 12) / 2.6) ** 2)
                 + evening * math.exp(-((hour - 19.3) / 1.5) ** 2))
        return night + 3 * round(waves / 3)
    return replicas


GROUPS = [
    Group("spot-small", 4, 8, 10, "spot", 0.07,
          {CAPACITY + "memory": "8Gi", "machine.openshift.io/memoryMb": "16384",
           "machine.openshift.io/vCPU": "4"}),
    Group("spot-large", 16, 64, 4, "spot", 0.31,
          {CAPACITY + "cpu": "16", CAPACITY + "memory": "64Gi"}),
    Group("on-demand", 2, 4, 10, "on-demand", 0.1,
          {CAPACITY + "cpu": "2", CAPACITY + "memory": "4Gi"}),
]

LOGS = Workload("kube-system", "logs", 200, 256, between(0, 0, 0))
WORKLOADS = [
    Workload("shop", "payments", 1200, 2048, shoppers(2, 2, 4), lifecycle="on-demand"),
    Workload("shop", "checkout", 1500, 3072, shoppers(2, 12, 21)),
    Workload("shop", "storefront", 600, 1024, shoppers(3, 15, 24)),
    Workload("batch", "reindex", 7000, 24576, between(1.5, 3.5, 6)),
    # These two keep nodes that are little used.
    Workload("batch", "export", 1000, 8192, between(2, 8, 1),
             annotations={"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}),
    Workload("shop", "thumbnails", 1000, 512, between(19.2, 24, 1),
             volumes=[{"name": "cache", "emptyDir": {}}]),
    # No group has a node this large.
    Workload("research", "forecast", 64000, 131072, between(14, 16.5, 1)),
]


def make(api: str, kind: str, metadata: Json, **body: Any) -> Json:
    return {"apiVersion": api, "kind": kind, "metadata": metadata} | body


def owned_by(api: str, kind: str, name: str) -> list[Json]:
    return [{"apiVersion": api, "kind": kind, "name": name, "controller": True}]


def pod_spec(workload: Workload) -> Json:
    requests = {"cpu": f"{workload.millicores}m", "memory": f"{workload.memory_mib}Mi"}
    return {"containers": [{"name": workload.name, "resources": {"requests": requests}}],
            "nodeSelector": {LIFECYCLE: workload.lifecycle} if workload.lifecycle else {},
            "volumes": workload.volumes}


def fixed_objects() -> list[Json]:
    return [
        make("v1", "ConfigMap",
             {"name": "cluster-autoscaler-priority-expander", "namespace": "kube-system"},
             data={"priorities": "50: [spot-.*]\n10: [on-demand]\n"}),
        make("apps/v1", "DaemonSet", {"name": LOGS.name, "namespace": LOGS.namespace},
             spec={"template": {"spec": pod_spec(LOGS)}}),
    ]


def group_object(group: Group, replicas: int) -> Json:
    annotations = group.annotations | {
        "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size": str(group.max_size),
        "plimsoll.io/hourly-price": str(group.hourly_price),
        CAPACITY + "labels": f"{LIFECYCLE}={group.lifecycle}"}
    return make(CLUSTER_API, "MachineDeployment",
                {"name": group.name, "namespace": "fleet", "annotations": annotations},
                spec={"clusterName": "shop", "replicas": replicas,
                      "selector": {"matchLabels": {"pool": group.name}}})


def machine_object(group: Group, name: str, created: str, has_node: bool) -> Json:
    metadata = {"name": name, "namespace": "fleet", "creationTimestamp": created,
                "labels": {"pool": group.name}}
    return make(CLUSTER_API, "Machine", metadata,
                spec={"clusterName": "shop", "providerID": f"example:///{name}"},
                status={"nodeRef": {"name": name}} if has_node else {"phase": "Provisioning"})


def node_object(group: Group, name: str, created: str) -> Json:
    size = {"cpu": str(group.cores), "memory": f"{group.memory_gib}Gi", "pods": "110"}
    labels = {"kubernetes.io/hostname": name, LIFECYCLE: group.lifecycle}
    return make("v1", "Node", {"name": name, "creationTimestamp": created, "labels": labels},
                spec={"providerID": f"example:///{name}"},
                status={"capacity": size, "allocatable": size,
                        "conditions": [{"type": "Ready", "status": "True"}]})


def replica_set_object(workload: Workload, replicas: int) -> Json:
    return make("apps/v1", "ReplicaSet",
                {"name": f"{workload.name}-{TEMPLATE_HASH}", "namespace": workload.namespace},
                spec={"replicas": replicas})


def pod_object(workload: Workload, name: str, created: str, node: str | None) -> Json:
    owner = (owned_by("apps/v1", "DaemonSet", workload.name) if workload is LOGS else
             owned_by("apps/v1", "ReplicaSet", f"{workload.name}-{TEMPLATE_HASH}"))
    metadata = {"name": name, "namespace": workload.namespace, "creationTimestamp": created,
                "labels": {"app": workload.name, "pod-template-hash": TEMPLATE_HASH},
                "annotations": workload.annotations, "ownerReferences": owner}
    if node:
        return make("v1", "Pod", metadata, spec=pod_spec(workload) | {"nodeName": node},
                    status={"phase": "Running"})
    unschedulable = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    return make("v1", "Pod", metadata, spec=pod_spec(workload),
                status={"phase": "Pending", "conditions": [unschedulable]})
