"""Random nodes, and random ways to ask for one."""
from agreement.dice import present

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


def make_labels(dice, name):
    labels = dice.labels(NODE_LABELS, share=dice.pick(1, 1, 0.8, 0.3))
    if dice.chance(0.2):
        labels |= dice.labels({OLD_ZONE: ZONES, OLD_REGION: REGIONS})
    if dice.chance(0.95):
        # Nothing makes the label unique, or the same as the name.
        labels[HOSTNAME] = name if dice.chance(0.9) else dice.choice(NODE_NAMES)
    return labels


def make_taints(dice):
    return [present(key=key, value=dice.choice(TAINT_VALUES), effect=dice.choice(EFFECTS))
            for key in dice.some(TAINT_KEYS, 2)]


def make_node(dice, name):
    allocatable = {"cpu": dice.pick("2", "3500m", "4", "8"),
                   "memory": dice.pick("3Gi", "8G", "8Gi"),
                   "pods": dice.pick("3", "5", "110", "110", "110", "110")}
    allocatable |= dice.labels({"ephemeral-storage": ["2Gi", "10Gi"], WIDGETS: ["0", "2", "4"],
                                HUGE_PAGES: ["4Mi", "16Mi"]}, share=0.7)
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": make_labels(dice, name)},
            "spec": present(taints=dice.maybe(0.25, lambda: make_taints(dice)),
                            unschedulable=dice.chance(0.2) or None),
            "status": {"allocatable": allocatable, "capacity": allocatable | {"cpu": "16"},
                       "conditions": [{"type": "Ready", "status": "True"}]}}


def make_toleration(dice):
    if dice.chance(0.15):
        return {"operator": "Exists"}
    effect = dice.pick(None, None, None, *EFFECTS)
    if dice.chance(0.5):
        return present(key=dice.pick(None, CORDON_TAINT, *TAINT_KEYS), operator="Exists",
                       effect=effect)
    return present(key=dice.pick(CORDON_TAINT, *TAINT_KEYS, *TAINT_KEYS), effect=effect,
                   operator=dice.pick(None, "Equal"), value=dice.choice(TAINT_VALUES))


def make_label_requirement(dice):
    if dice.chance(0.2):
        return {"key": "size", "operator": dice.pick("Gt", "Lt"), "values": [dice.pick("2", "8")]}
    return dice.expression(NODE_LABELS | {HOSTNAME: NODE_NAMES})


def make_name_requirement(dice):
    return {"key": "metadata.name", "operator": dice.pick("In", "NotIn"),
            "values": [dice.choice(NODE_NAMES)]}


def make_node_term(dice):
    """Now and then it is empty, and so matches no node."""
    return present(
        matchExpressions=dice.several(lambda: make_label_requirement(dice), 0, 1, 1, 1, 1, 2),
        matchFields=dice.maybe(0.25, lambda: dice.several(
            lambda: make_name_requirement(dice), 1, 1, 2)))


def make_node_terms(dice):
    return {"nodeSelectorTerms": dice.several(lambda: make_node_term(dice), 1, 1, 2, 3)}
