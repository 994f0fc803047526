"""Node groups, Machines and Nodes: 20 groups of 16 CPUs and 64Gi, each in one of three zones."""
import hashlib
import time

from stand_in.api import Object
from stand_in.objects import CAPACITY, new_machine, new_node, provider_id, running_status

GROUPS = 20
GROUP_MAXIMUM = 5000  # never what stops a scale-up
NAMESPACE = "fleet"
# With v1beta2, the peer's first loop repeats API discovery for each node, at 5 requests a second.
CLUSTER_API = "cluster.x-k8s.io/v1beta1"
INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io"
HOSTNAME, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
IMAGES_PER_NODE = 20


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def address(network: int, number: int) -> str:
    """Always of one length, as copying a stored pod requires."""
    return f"{network}.{100 + number // 22500}.{100 + number // 150 % 150}.{100 + number % 150}"


def node_name(number: int) -> str:
    return f"{group_name(number % GROUPS)}-{number:05}"


def node_address(number: int) -> str:
    return address(172, number)


def group_name(number: int) -> str:
    return f"pool-{number:02}"


def machine_template(number: int) -> Object:
    return {"apiVersion": f"{INFRASTRUCTURE}/v1", "kind": "ExampleMachineTemplate",
            "metadata": {"name": group_name(number), "namespace": NAMESPACE}}


def group(number: int) -> Object:
    name = group_name(number)
    labels = {"pool": name, ZONE: f"region-1{'abc'[number % 3]}",
              "topology.kubernetes.io/region": "region-1",
              "node.kubernetes.io/instance-type": "standard-16"}
    declared = {"cpu": "16", "memory": "64Gi", "maxPods": "110", "ephemeral-disk": "100Gi",
                "labels": ",".join(f"{key}={value}" for key, value in labels.items())}
    bound = "cluster.x-k8s.io/cluster-api-autoscaler-node-group"
    annotations = {f"{bound}-min-size": "0", f"{bound}-max-size": str(GROUP_MAXIMUM)} | {
        CAPACITY + key: value for key, value in declared.items()}
    machine_spec = {"clusterName": "main", "bootstrap": {"dataSecretName": "join"},
                    "infrastructureRef": {"apiVersion": f"{INFRASTRUCTURE}/v1", "name": name,
                                          "kind": "ExampleMachineTemplate"}}
    return {"apiVersion": CLUSTER_API, "kind": "MachineDeployment",
            "metadata": {"name": name, "namespace": NAMESPACE, "annotations": annotations},
            "spec": {"clusterName": "main", "replicas": 0,
                     "selector": {"matchLabels": {"group": name}},
                     "template": {"metadata": {"labels": {"group": name}}, "spec": machine_spec}}}


def machine(number: int, machine_set: Object) -> Object:
    name = node_name(number)
    item = new_machine(machine_set)
    item["metadata"]["name"] = name
    item["spec"] = item["spec"] | {"providerID": provider_id(name)}
    return item | {"status": running_status(item)}


def _condition(name: str, holds: bool, reason: str, message: str) -> Object:
    return {"type": name, "status": str(holds), "reason": reason, "message": message,
            "lastHeartbeatTime": now(), "lastTransitionTime": now()}


def _image(number: int) -> Object:
    name = f"registry.example/team/service-{number}"
    return {"names": [f"{name}@sha256:{digest(name)}", f"{name}:1.4.2"],
            "sizeBytes": 40_000_000 + 1_000_003 * number}


def node(number: int, its_group: Object, its_machine: Object) -> Object:
    name = node_name(number)
    item = new_node(name, its_group, {}, its_machine, ready=True)
    item["metadata"]["labels"] |= {"beta.kubernetes.io/arch": "amd64",
                                   "beta.kubernetes.io/os": "linux"}
    item["metadata"]["annotations"] |= {
        "node.alpha.kubernetes.io/ttl": "0",
        "volumes.kubernetes.io/controller-managed-attach-detach": "true"}
    item["status"] |= {
        "addresses": [{"type": "InternalIP", "address": node_address(number)},
                      {"type": "Hostname", "address": name}],
        "conditions": [
            _condition("MemoryPressure", False, "KubeletHasSufficientMemory",
                       "kubelet has sufficient memory available"),
            _condition("DiskPressure", False, "KubeletHasNoDiskPressure",
                       "kubelet has no disk pressure"),
            _condition("PIDPressure", False, "KubeletHasSufficientPID",
                       "kubelet has sufficient PID available"),
            _condition("Ready", True, "KubeletReady", "kubelet is posting ready status")],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        "images": [_image((number + each) % 300) for each in range(IMAGES_PER_NODE)],
        "nodeInfo": {"architecture": "amd64", "operatingSystem": "linux",
                     "machineID": digest(name)[:32], "bootID": digest(name)[32:],
                     "kernelVersion": "6.1.0", "osImage": "Debian GNU/Linux 12 (bookworm)",
                     "containerRuntimeVersion": "containerd://2.1.4", "kubeletVersion": "v1.34.1"}}
    return item
