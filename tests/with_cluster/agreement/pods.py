"""Random pods. Each rule is thrown in by itself, so most pods mix several."""
from agreement.dice import present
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
PATIENT_CLASS = FILLER_CLASS | {"metadata": {"name": "patient"}, "value": 100,
                                "preemptionPolicy": "Never"}

# Round amounts, so that a pod often fills a node exactly, and one that just spills over.
MILLICORES, MEBIBYTES = [0, 250, 250, 250, 251, 500, 1000], [0, 256, 256, 512, 1024]


def make_container(dice, name):
    usual = dice.labels({"cpu": [f"{amount}m" for amount in MILLICORES],
                         "memory": [f"{amount}Mi" for amount in MEBIBYTES]}, share=0.75)
    usual |= dice.labels({"ephemeral-storage": ["1Gi", "2Gi"]}, share=0.06)
    rare = dice.labels({WIDGETS: ["0", "1", "2"]} | ({HUGE_PAGES: ["4Mi"]} if "cpu" in usual
                                                     else {}), share=0.05)
    resources = ({"limits": usual | rare} if dice.chance(0.15)
                 else {"requests": usual, "limits": rare})
    return {"name": name, "image": IMAGE, "resources": resources}


def make_containers(dice):
    inits = [make_container(dice, f"init-{index}")
             | present(restartPolicy=dice.pick(None, "Always"))
             for index in range(dice.pick(0, 0, 0, 0, 1, 2, 3))]
    return {"initContainers": inits, "containers": [make_container(dice, f"main-{index}")
                                                    for index in range(dice.pick(1, 1, 1, 2))]}


def containers_of(spec):
    return spec["initContainers"] + spec["containers"]


def add_pod_resources(dice, spec):
    """The API server wants at least as much for the pod as its containers ask for."""
    def amount(resource, unit, extras):
        total = sum(int(amounts[resource].removesuffix(unit)) for container in containers_of(spec)
                    for amounts in container["resources"].values() if resource in amounts)
        return f"{total + dice.choice(extras)}{unit}"
    amounts = {"cpu": amount("cpu", "m", [250, 1000, 2000]),
               "memory": amount("memory", "Mi", [256, 2048])}
    spec["resources"] = {dice.pick("requests", "requests", "limits"):
                         {key: amounts[key] for key in dice.some(amounts, 2)}}


def start_resize(dice, pod):
    """What the kubelet has granted and applied may each differ from the spec, or be unsaid."""
    def amounts():
        return dice.labels({"cpu": [f"{amount}m" for amount in [*MILLICORES, 2000]],
                            "memory": [f"{amount}Mi" for amount in [*MEBIBYTES, 2048]]})

    def statuses(containers):
        return [present(name=each["name"], allocatedResources=dice.maybe(0.8, amounts),
                        resources=dice.maybe(0.85, lambda: present(
                            requests=dice.maybe(0.9, amounts))))
                for each in containers if dice.chance(0.9)]
    spec, reason = pod["spec"], dice.pick(None, "Deferred", "Infeasible")
    pod["status"] = {"containerStatuses": statuses(spec["containers"]),
                     "initContainerStatuses": statuses(spec["initContainers"])}
    if reason:
        pod["status"]["conditions"] = [
            {"type": "PodResizePending", "status": "True", "reason": reason}]
    if reason == "Infeasible" and "resources" not in spec:
        spec["containers"][0]["resources"] = {"requests": {"cpu": "6"}}


def add_ports(dice, spec):
    spec["hostNetwork"] = dice.chance(0.15)
    for number in dice.some([80, 443], 2):
        port = present(containerPort=number, hostPort=dice.pick(None, number, number, number),
                       protocol=dice.pick(None, "TCP", "TCP", "UDP", "SCTP"),
                       hostIP=dice.pick(None, None, "0.0.0.0", "192.0.2.1", "192.0.2.2", "::"))
        dice.choice(containers_of(spec)).setdefault("ports", []).append(port)


def make_pod_selector(dice, own_labels):
    """Often it picks the pod itself, as a workload's does. Rarely there is none."""
    if "app" in own_labels and dice.chance(0.4):
        return {"matchLabels": {"app": own_labels["app"]}}
    return dice.maybe(0.95, lambda: dice.selector(SELECTED_LABELS))


def make_label_keys(dice, selector, key):
    return [key] if selector is not None and dice.chance(0.25) else None


def make_namespace_selector(dice, vocabulary):
    """The scheduler of 1.34 takes a selector with only negative operators to select every namespace
    (kubernetes/kubernetes#141526). A requirement that every namespace meets avoids that."""
    selector = dice.pick({}, *[dice.selector(vocabulary)] * 3)
    always = {"key": "kubernetes.io/metadata.name", "operator": "Exists"}
    return selector and selector | {
        "matchExpressions": [*selector.get("matchExpressions", []), always]}


def make_affinity_term(dice, own_labels):
    selector = make_pod_selector(dice, own_labels)
    vocabulary = NAMESPACE_LABELS | {"kubernetes.io/metadata.name": NAMESPACES}
    return present(
        topologyKey=dice.choice(TOPOLOGY_KEYS), labelSelector=selector,
        namespaces=dice.maybe(0.25, lambda: dice.some(NAMESPACES, 2)),
        namespaceSelector=dice.maybe(0.3, lambda: make_namespace_selector(dice, vocabulary)),
        matchLabelKeys=make_label_keys(dice, selector, "revision"),
        mismatchLabelKeys=make_label_keys(dice, selector, "tenant"))


def make_pod_affinity(dice, own_labels):
    terms = dice.several(lambda: make_affinity_term(dice, own_labels), 1, 1, 1, 2)
    if dice.chance(0.1):
        return {"preferredDuringSchedulingIgnoredDuringExecution":
                [{"weight": 1, "podAffinityTerm": term} for term in terms]}
    return {REQUIRED: terms}


def make_spread(dice, own_labels, key):
    selector, is_hard = make_pod_selector(dice, own_labels), dice.chance(0.9)
    return present(
        topologyKey=key, labelSelector=selector, maxSkew=dice.pick(1, 1, 1, 2),
        whenUnsatisfiable="DoNotSchedule" if is_hard else "ScheduleAnyway",
        minDomains=dice.pick(None, None, 2, 3, 4) if is_hard else None,
        nodeAffinityPolicy=dice.pick(None, "Honor", "Ignore"),
        nodeTaintsPolicy=dice.pick(None, "Honor", "Ignore"),
        matchLabelKeys=make_label_keys(dice, selector, "revision"))


def make_placement(dice, labels, is_bound):
    """A bound pod avoids others more rarely, since each one that does bars many."""
    keys = dice.some(dict.fromkeys(TOPOLOGY_KEYS), dice.pick(1, 1, 2))
    return present(
        nodeSelector=dice.maybe(0.12, lambda: dice.one_label(NODE_LABELS)),
        tolerations=dice.several(lambda: make_toleration(dice), 0, 0, 1, 2, 3),
        topologySpreadConstraints=dice.maybe(
            0.35, lambda: [make_spread(dice, labels, key) for key in keys]),
        affinity=present(
            nodeAffinity=dice.maybe(0.22, lambda: {REQUIRED: make_node_terms(dice)}),
            podAffinity=dice.maybe(0.22, lambda: make_pod_affinity(dice, labels)),
            podAntiAffinity=dice.maybe(0.12 if is_bound else 0.22,
                                       lambda: make_pod_affinity(dice, labels))))


class PodMaker:
    def __init__(self, dice, storage):
        self.dice = dice
        self.storage = storage

    def make(self, name, node_name=None):
        dice = self.dice
        labels = dice.labels(POD_LABELS)
        spec = make_containers(dice) | make_placement(dice, labels, is_bound=bool(node_name))
        # Most share a namespace, or few would count towards each other's terms.
        namespace = dice.choices(NAMESPACES, [4, 1, 1])[0]
        pod = {"apiVersion": "v1", "kind": "Pod", "spec": spec,
               "metadata": {"name": name, "namespace": namespace, "labels": labels}}
        if node_name:
            spec["nodeName"] = node_name
        if dice.chance(0.12):
            add_pod_resources(dice, spec)
        if dice.chance(0.12):
            spec["runtimeClassName"] = OVERHEAD_CLASS["metadata"]["name"]
        if dice.chance(0.25):
            add_ports(dice, spec)
        names = [f"data-{index}" for index in range(dice.pick(0, 0, 0, 0, 1, 1, 1, 2, 3))]
        spec["volumes"] = [{"name": each} | self._volume_source(pod, each) for each in names]
        return pod

    def _volume_source(self, pod, volume_name):
        dice = self.dice
        if dice.chance(0.3):
            return make_disk(dice)
        if dice.chance(0.2):
            return self._ephemeral_source(pod, volume_name)
        return {"persistentVolumeClaim": {"claimName": self._claim_name(pod)}}

    def _claim_name(self, pod):
        """Often that of another pod's claim, which may be an ephemeral one."""
        namespace, own_prefix = pod["metadata"]["namespace"], pod["metadata"]["name"] + "-"
        # The first claims are those of the bound pods, which matter the most.
        known = [claim["metadata"]["name"] for claim in self.storage.claims
                 if claim["metadata"]["namespace"] == namespace
                 and not claim["metadata"]["name"].startswith(own_prefix)][:self.dice.pick(10, 40)]
        if self.dice.chance(0.02):
            return "missing"
        if known and self.dice.chance(0.2 if "nodeName" in pod["spec"] else 0.7):
            return self.dice.choice(known)
        name = f"claim-{len(self.storage.claims)}"
        self.storage.add_claim(namespace, name)
        return name

    def _ephemeral_source(self, pod, volume_name):
        """Makes the claim as its controller would. It may be late, or not be this pod's."""
        metadata = pod["metadata"]
        owner = {"apiVersion": "v1", "kind": "Pod", "name": metadata["name"], "uid": uid_of(pod),
                 "controller": True}
        owners = [owner]
        if "nodeName" not in pod["spec"] and self.dice.chance(0.15):
            owners = self.dice.pick([], [owner | {"uid": "an-earlier-pod"}])
        if self.dice.chance(0.95):
            claim = self.storage.add_claim(metadata["namespace"],
                                           f"{metadata['name']}-{volume_name}")
            claim["metadata"]["ownerReferences"] = owners
        return {"ephemeral": {"volumeClaimTemplate": {"spec": {
            "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}}}
