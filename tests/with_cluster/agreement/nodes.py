"""Random nodes, and random ways to ask for one."""
from agreement.random_choices import present

HOSTNAME = "kubernetes.io/hostname"
ZONE, REGION = "topology.kubernetes.io/zone", "topology.kubernetes.io/region"
OLD_ZONE = "failure-domain.beta.kubernetes.io/zone"
OLD_REGION = "failure-domain.beta.kubernetes.io/region"
ZONES, REGIONS = ["a", "b", "c"], ["east", "west"]

NODE_NAMES = [f"node-{index}" for index in range(9)]
NODE_LABELS = {ZONE: ZONES, REGION: REGIONS, "rack": ["r1", "r2", ""], "disk": ["ssd", "hdd"],
               "size": ["2", "8", "08", "32", "big"]}
TOPOLOGY_KEYS = [HOSTNAME, HOSTNAME, ZONE, ZONE, REGION, "rack"]

CORDON_TAINT = "node.kubernetes.io/unschedulable"
TAINT_KEYS, TAINT_VALUES = ["dedicated", "example.com/spot"], ["x", "y", None]
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]

WIDGETS, HUGE_PAGES = "example.com/widget", "hugepages-2Mi"


def make_labels(rng, name):
    labels = rng.labels(NODE_LABELS, share=rng.pick(1, 1, 0.8, 0.3))
    if rng.chance(0.2):
        labels |= rng.labels({OLD_ZONE: ZONES, OLD_REGION: REGIONS})
    if rng.chance(0.95):
        # Nothing makes the label unique, or the same as the name.
        labels[HOSTNAME] = name if rng.chance(0.9) else rng.choice(NODE_NAMES)
    return labels


def make_taints(rng):
    return [present(key=key, value=rng.choice(TAINT_VALUES), effect=rng.choice(EFFECTS))
            for key in rng.some(TAINT_KEYS, 2)]


def make_node(rng, name):
    allocatable = {"cpu": rng.pick("2", "3500m", "4", "8"),
                   "memory": rng.pick("3Gi", "8G", "8Gi"),
                   "pods": rng.pick("3", "5", "110", "110", "110", "110")}
    allocatable |= rng.labels({"ephemeral-storage": ["2Gi", "10Gi"], WIDGETS: ["0", "2", "4"],
                               HUGE_PAGES: ["4Mi", "16Mi"]}, share=0.7)
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": make_labels(rng, name)},
            "spec": present(taints=rng.maybe(0.25, lambda: make_taints(rng)),
                            unschedulable=rng.chance(0.2) or None),
            "status": {"allocatable": allocatable, "capacity": allocatable | {"cpu": "16"},
                       "conditions": [{"type": "Ready", "status": "True"}]}}


def make_toleration(rng):
    if rng.chance(0.15):
        return {"operator": "Exists"}
    effect = rng.pick(None, None, None, *EFFECTS)
    if rng.chance(0.5):
        return present(key=rng.pick(None, CORDON_TAINT, *TAINT_KEYS), operator="Exists",
                       effect=effect)
    return present(key=rng.pick(CORDON_TAINT, *TAINT_KEYS, *TAINT_KEYS), effect=effect,
                   operator=rng.pick(None, "Equal"), value=rng.choice(TAINT_VALUES))


def make_label_requirement(rng):
    if rng.chance(0.2):
        return {"key": "size", "operator": rng.pick("Gt", "Lt"), "values": [rng.pick("2", "8")]}
    return rng.expression(NODE_LABELS | {HOSTNAME: NODE_NAMES})


def make_name_requirement(rng):
    return {"key": "metadata.name", "operator": rng.pick("In", "NotIn"),
            "values": [rng.choice(NODE_NAMES)]}


def make_node_term(rng):
    """Now and then it is empty, and so matches no node."""
    return present(
        matchExpressions=rng.several(lambda: make_label_requirement(rng), 0, 1, 1, 1, 1, 2),
        matchFields=rng.maybe(0.25, lambda: rng.several(
            lambda: make_name_requirement(rng), 1, 1, 2)))


def make_node_terms(rng):
    return {"nodeSelectorTerms": rng.several(lambda: make_node_term(rng), 1, 1, 2, 3)}
