"""Random pods. Each rule is thrown in by itself, so most pods mix several."""
from agreement.random_choices import present
from agreement.install import uid_of
from agreement.nodes import (HUGE_PAGES, NODE_LABELS, TOPOLOGY_KEYS, WIDGETS, make_node_terms,
                             make_toleration)
from agreement.storage import make_disk

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
IMAGE = "registry.example/app:1"

NAMESPACES = ["blue", "green", "red"]
NAMESPACE_LABELS = {"team": ["data", "web"], "stage": ["live", "test"]}
# The API server refuses a key of matchLabelKeys that the selector names too.
SELECTED_LABELS = {"app": ["api", "cache", "db"], "tier": ["back", "front", ""]}
POD_LABELS = SELECTED_LABELS | {"revision": ["1", "2"], "tenant": ["m", "n"]}

# Only a RuntimeClass can give a pod overhead.
OVERHEAD_CLASS = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "handler": "sandbox",
                  "metadata": {"name": "sandbox"},
                  "overhead": {"podFixed": {"cpu": "250m", "memory": "256Mi"}}}

FILLER_CLASS = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
                "metadata": {"name": "filler"}, "value": -100}
NO_PREEMPT_CLASS = FILLER_CLASS | {"metadata": {"name": "patient"}, "value": 100,
                                   "preemptionPolicy": "Never"}

# Round amounts, so that a pod often fills a node exactly, and one that just spills over.
MILLICORES, MEBIBYTES = [0, 250, 250, 250, 251, 500, 1000], [0, 256, 256, 512, 1024]


def make_container(rng, name):
    usual = rng.labels({"cpu": [f"{amount}m" for amount in MILLICORES],
                        "memory": [f"{amount}Mi" for amount in MEBIBYTES]}, share=0.75)
    usual |= rng.labels({"ephemeral-storage": ["1Gi", "2Gi"]}, share=0.06)
    rare = rng.labels({WIDGETS: ["0", "1", "2"]} | ({HUGE_PAGES: ["4Mi"]} if "cpu" in usual
                                                    else {}), share=0.05)
    resources = ({"limits": usual | rare} if rng.chance(0.15)
                 else {"requests": usual, "limits": rare})
    return {"name": name, "image": IMAGE, "resources": resources}


def make_containers(rng):
    inits = [make_container(rng, f"init-{index}")
             | present(restartPolicy=rng.pick(None, "Always"))
             for index in range(rng.pick(0, 0, 0, 0, 1, 2, 3))]
    return {"initContainers": inits, "containers": [make_container(rng, f"main-{index}")
                                                    for index in range(rng.pick(1, 1, 1, 2))]}


def containers_of(spec):
    return spec["initContainers"] + spec["containers"]


def add_pod_resources(rng, spec):
    """The API server wants at least as much for the pod as its containers ask for."""
    def amount(resource, unit, extras):
        total = sum(int(amounts[resource].removesuffix(unit)) for container in containers_of(spec)
                    for amounts in container["resources"].values() if resource in amounts)
        return f"{total + rng.choice(extras)}{unit}"
    amounts = {"cpu": amount("cpu", "m", [250, 1000, 2000]),
               "memory": amount("memory", "Mi", [256, 2048])}
    spec["resources"] = {rng.pick("requests", "requests", "limits"):
                         {key: amounts[key] for key in rng.some(amounts, 2)}}


def start_resize(rng, pod):
    """What the kubelet has granted and applied may each differ from the spec, or be unsaid."""
    def amounts():
        return rng.labels({"cpu": [f"{amount}m" for amount in [*MILLICORES, 2000]],
                           "memory": [f"{amount}Mi" for amount in [*MEBIBYTES, 2048]]})

    def statuses(containers):
        return [present(name=each["name"], allocatedResources=rng.maybe(0.8, amounts),
                        resources=rng.maybe(0.85, lambda: present(
                            requests=rng.maybe(0.9, amounts))))
                for each in containers if rng.chance(0.9)]
    spec, reason = pod["spec"], rng.pick(None, "Deferred", "Infeasible")
    pod["status"] = {"containerStatuses": statuses(spec["containers"]),
                     "initContainerStatuses": statuses(spec["initContainers"])}
    if reason:
        pod["status"]["conditions"] = [
            {"type": "PodResizePending", "status": "True", "reason": reason}]
    if reason == "Infeasible" and "resources" not in spec:
        spec["containers"][0]["resources"] = {"requests": {"cpu": "6"}}


def add_ports(rng, spec):
    spec["hostNetwork"] = rng.chance(0.15)
    for number in rng.some([80, 443], 2):
        port = present(containerPort=number, hostPort=rng.pick(None, number, number, number),
                       protocol=rng.pick(None, "TCP", "TCP", "UDP", "SCTP"),
                       hostIP=rng.pick(None, None, "0.0.0.0", "192.0.2.1", "192.0.2.2", "::"))
        rng.choice(containers_of(spec)).setdefault("ports", []).append(port)


def make_pod_selector(rng, own_labels):
    """Often it picks the pod itself, as a workload's does. Rarely there is none."""
    if "app" in own_labels and rng.chance(0.4):
        return {"matchLabels": {"app": own_labels["app"]}}
    return rng.maybe(0.95, lambda: rng.selector(SELECTED_LABELS))


def make_label_keys(rng, selector, key):
    return [key] if selector is not None and rng.chance(0.25) else None


def make_namespace_selector(rng, vocabulary):
    """The scheduler of 1.34 takes a selector with only negative operators to select every namespace
    (kubernetes/kubernetes#141526). A requirement that every namespace meets avoids that."""
    selector = rng.pick({}, *[rng.selector(vocabulary)] * 3)
    always = {"key": "kubernetes.io/metadata.name", "operator": "Exists"}
    return selector and selector | {
        "matchExpressions": [*selector.get("matchExpressions", []), always]}


def make_affinity_term(rng, own_labels):
    selector = make_pod_selector(rng, own_labels)
    vocabulary = NAMESPACE_LABELS | {"kubernetes.io/metadata.name": NAMESPACES}
    return present(
        topologyKey=rng.choice(TOPOLOGY_KEYS), labelSelector=selector,
        namespaces=rng.maybe(0.25, lambda: rng.some(NAMESPACES, 2)),
        namespaceSelector=rng.maybe(0.3, lambda: make_namespace_selector(rng, vocabulary)),
        matchLabelKeys=make_label_keys(rng, selector, "revision"),
        mismatchLabelKeys=make_label_keys(rng, selector, "tenant"))


def make_pod_affinity(rng, own_labels):
    terms = rng.several(lambda: make_affinity_term(rng, own_labels), 1, 1, 1, 2)
    if rng.chance(0.1):
        return {"preferredDuringSchedulingIgnoredDuringExecution":
                [{"weight": 1, "podAffinityTerm": term} for term in terms]}
    return {REQUIRED: terms}


def make_spread(rng, own_labels, key):
    selector, is_hard = make_pod_selector(rng, own_labels), rng.chance(0.9)
    return present(
        topologyKey=key, labelSelector=selector, maxSkew=rng.pick(1, 1, 1, 2),
        whenUnsatisfiable="DoNotSchedule" if is_hard else "ScheduleAnyway",
        minDomains=rng.pick(None, None, 2, 3, 4) if is_hard else None,
        nodeAffinityPolicy=rng.pick(None, "Honor", "Ignore"),
        nodeTaintsPolicy=rng.pick(None, "Honor", "Ignore"),
        matchLabelKeys=make_label_keys(rng, selector, "revision"))


def make_placement(rng, labels, is_bound):
    """A bound pod avoids others more rarely, since each one that does bars many."""
    keys = rng.some(dict.fromkeys(TOPOLOGY_KEYS), rng.pick(1, 1, 2))
    return present(
        nodeSelector=rng.maybe(0.12, lambda: rng.one_label(NODE_LABELS)),
        tolerations=rng.several(lambda: make_toleration(rng), 0, 0, 1, 2, 3),
        topologySpreadConstraints=rng.maybe(
            0.35, lambda: [make_spread(rng, labels, key) for key in keys]),
        affinity=present(
            nodeAffinity=rng.maybe(0.22, lambda: {REQUIRED: make_node_terms(rng)}),
            podAffinity=rng.maybe(0.22, lambda: make_pod_affinity(rng, labels)),
            podAntiAffinity=rng.maybe(0.12 if is_bound else 0.22,
                                      lambda: make_pod_affinity(rng, labels))))


class PodMaker:
    def __init__(self, rng, storage):
        self.rng = rng
        self.storage = storage

    def make(self, name, node_name=None):
        rng = self.rng
        labels = rng.labels(POD_LABELS)
        spec = make_containers(rng) | make_placement(rng, labels, is_bound=bool(node_name))
        # Most share a namespace, or few would count towards each other's terms.
        namespace = rng.choices(NAMESPACES, [4, 1, 1])[0]
        pod = {"apiVersion": "v1", "kind": "Pod", "spec": spec,
               "metadata": {"name": name, "namespace": namespace, "labels": labels}}
        if node_name:
            spec["nodeName"] = node_name
        if rng.chance(0.12):
            add_pod_resources(rng, spec)
        if rng.chance(0.12):
            spec["runtimeClassName"] = OVERHEAD_CLASS["metadata"]["name"]
        if rng.chance(0.25):
            add_ports(rng, spec)
        names = [f"data-{index}" for index in range(rng.pick(0, 0, 0, 0, 1, 1, 1, 2, 3))]
        spec["volumes"] = [{"name": each} | self._volume_source(pod, each) for each in names]
        return pod

    def _volume_source(self, pod, volume_name):
        rng = self.rng
        if rng.chance(0.3):
            return make_disk(rng)
        if rng.chance(0.2):
            return self._ephemeral_source(pod, volume_name)
        return {"persistentVolumeClaim": {"claimName": self._claim_name(pod)}}

    def _claim_name(self, pod):
        """Often that of another pod's claim, which may be an ephemeral one."""
        namespace, own_prefix = pod["metadata"]["namespace"], pod["metadata"]["name"] + "-"
        # The first claims are those of the bound pods, which matter the most.
        known = [claim["metadata"]["name"] for claim in self.storage.claims
                 if claim["metadata"]["namespace"] == namespace
                 and not claim["metadata"]["name"].startswith(own_prefix)][:self.rng.pick(10, 40)]
        if self.rng.chance(0.02):
            return "missing"
        if known and self.rng.chance(0.2 if "nodeName" in pod["spec"] else 0.7):
            return self.rng.choice(known)
        name = f"claim-{len(self.storage.claims)}"
        self.storage.add_claim(namespace, name)
        return name

    def _ephemeral_source(self, pod, volume_name):
        """Makes the claim as its controller would. It may be late, or not be this pod's."""
        metadata = pod["metadata"]
        owner = {"apiVersion": "v1", "kind": "Pod", "name": metadata["name"], "uid": uid_of(pod),
                 "controller": True}
        owners = [owner]
        if "nodeName" not in pod["spec"] and self.rng.chance(0.15):
            owners = self.rng.pick([], [owner | {"uid": "an-earlier-pod"}])
        if self.rng.chance(0.95):
            claim = self.storage.add_claim(metadata["namespace"],
                                           f"{metadata['name']}-{volume_name}")
            claim["metadata"]["ownerReferences"] = owners
        return {"ephemeral": {"volumeClaimTemplate": {"spec": {
            "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}}}
