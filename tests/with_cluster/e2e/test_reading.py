"""What the program makes of a real server's objects, live and as kubectl prints them."""
import json
from decimal import ROUND_CEILING, Decimal

from stand_in import StandIn
from support.live import add_waiting_pods, wait_until_running
from support.live_objects import CAPACITY, group, group_id, machine_template, pod, pods
from support.program import Plimsoll

KINDS = ("nodes,pods,daemonsets,configmaps,examplemachinetemplates,machines.cluster.x-k8s.io,"
         "machinesets.cluster.x-k8s.io,machinedeployments.cluster.x-k8s.io")

CONCLUSIONS = [
    "SELECT kind, node_group, delta, reason, detail FROM decisions",
    "SELECT position, expander, node_group, score, kept FROM expander_steps",
    "SELECT pod, verdict, node_group, reason FROM pod_verdicts",
    "SELECT node_group, field, value, source, source_key, raw_value, status FROM template_sources",
]


def conclusions(plimsoll):
    return [set(plimsoll.rows(query)) for query in CONCLUSIONS]


def daemon_set(cpu):
    template = pod("agent", cpu, "100Mi", labels={"app": "agent"})
    return {"apiVersion": "apps/v1", "kind": "DaemonSet",
            "metadata": {"name": "agent", "namespace": "kube-system"},
            "spec": {"selector": {"matchLabels": {"app": "agent"}},
                     "template": {key: template[key] for key in ("metadata", "spec")}}}


def test_kubectl_snapshots_give_what_the_live_pass_gives(cluster, tmp_path):
    cluster.create(group("running", replicas=1, maximum=2))
    cluster.create(group("roomy", cpu="16", annotations={
        CAPACITY + "labels": "pool=roomy,spot=true,rack=010,tier=no,version=1.10"}))
    cluster.create(group("templated", cpu=None, memory=None))
    cluster.create(machine_template("templated", capacity={"cpu": "8", "memory": "32Gi"}))
    cluster.create(daemon_set("600m"))
    cluster.create(pod("resident", "3500m"))
    with StandIn(cluster.api):
        wait_until_running(cluster.plane)
    # Left bare, YAML would read these values as booleans and numbers.
    picky = pod("picky", nodeSelector={"spot": "true", "rack": "010", "tier": "no",
                                       "version": "1.10"})
    add_waiting_pods(cluster.plane, [picky, pod("huge", "64"), *pods(5, pool="templated")])

    snapshots = {form: cluster.plane.kubectl("get", KINDS, "-A", "-o", form, *flags)
                 for form, flags in [("json", []), ("yaml", ["--show-managed-fields"])]}
    cluster.reconcile("--seed=1")
    assert sorted(cluster.decisions()) == [("MachineDeployment/fleet/roomy", 1, "done"),
                                           ("MachineDeployment/fleet/templated", 2, "done")]
    for form, text in snapshots.items():
        (tmp_path / form).mkdir()
        offline = Plimsoll(tmp_path / form)
        offline.run("reconcile", "--from=-", "--seed=1", input=text)
        assert conclusions(offline) == conclusions(cluster.plimsoll), form


QUANTITIES = ["1", "+2", "1.5", ".5", "5.", "007", "100m", "1500m", "0.1m", "1001u", "1n", "1k",
              "1.5M", "12G", "1.000001T", "1Ki", "0.1Ki", "1.5Gi", "0.333Gi", "1024Mi", "3Ti",
              "1e3", "1E3", "12e-1", "1e-7", "1.5e+6", "123456789012", "0.9999999999"]
MALFORMED = ["1K", "1ki", "1 Gi", "1GB", "1.2.3", "1e", "1e1.5", "0x10", "1,5", "1Gi1", "four"]
SUFFIXES = {"n": "1e-9", "u": "1e-6", "m": "1e-3", "k": "1e3", "M": "1e6", "G": "1e9", "T": "1e12",
            "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40, "": 1}


def canonical(api, text):
    """The server's own spelling of a quantity, or None if it refuses it."""
    status, body = api.exchange("POST", "/api/v1/nodes?dryRun=All", json.dumps(
        {"metadata": {"name": "probe"}, "status": {"capacity": {"cpu": text}}}).encode())
    return json.loads(body)["status"]["capacity"]["cpu"] if status == 201 else None


def rounded_up(quantity, scale):
    number = quantity.rstrip("numkKMGTi")
    amount = Decimal(number) * Decimal(SUFFIXES[quantity[len(number):]]) * scale
    return int(amount.to_integral_value(ROUND_CEILING))


def test_quantities_mean_what_they_mean_to_the_server(cluster):
    groups = {text: group_id(cluster.create(group(f"g{index}", cpu=text, memory=text)))
              for index, text in enumerate(QUANTITIES + MALFORMED)}
    cluster.reconcile("--dry-run")
    ours = {(node_group, field): value for node_group, field, value in cluster.plimsoll.rows(
        "SELECT node_group, field, value FROM template_sources "
        "WHERE source = 'upstream-annotation'")}
    for text, node_group in groups.items():
        theirs = canonical(cluster.api, text)
        assert (theirs is None) == (text in MALFORMED), text
        expected = [theirs and rounded_up(theirs, scale) for scale in (1000, 1)]
        assert [ours[node_group, "cpu"], ours[node_group, "memory"]] == expected, text


def test_pod_environment_and_token_reach_no_file(cluster):
    secretive = pod("secretive", nodeName="elsewhere")
    secretive["spec"]["containers"][0]["env"] = [{"name": "PASSWORD", "value": "open-sesame"}]
    path = cluster.plimsoll.folder / "pod.json"
    path.write_text(json.dumps(secretive))
    cluster.plane.kubectl("apply", "--validate=false", "-f", path)  # copies it to an annotation
    cluster.reconcile()
    stored = b"".join(each.read_bytes() for each in path.parent.glob("plimsoll.db*"))
    assert b"secretive" in stored
    assert b"open-sesame" not in stored and cluster.api.token.encode() not in stored
