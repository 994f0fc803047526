"""Secrets planted in the cluster, the kubeconfig and refusals reach nothing that a pass writes."""
import itertools
import json
import subprocess

from faults.planted_secrets import (LeakDetector, leaky_errors, plant_in_pod, planted_annotations,
                                    secret)
from support import gce_fake
from support.gce_fleet import GceFleet
from support.live import LEASES
from support.live_accounts import LIVE, write_kubeconfig
from support.live_objects import pod, workload
from support.objects import gce
from support.server_http import refusal

WRITE_ALL = "--metrics-file=out.prom", "--emit-per-nodegroup-metrics"


def check_published_objects(detector, api):
    for kind in ("v1", "Event"), ("v1", "ConfigMap"), LEASES:
        detector.check(kind[1], json.dumps(api.items(*kind)))


def keep_log(db):
    """While another program has the file open, a pass leaves its log behind."""
    shell = subprocess.Popen(["sqlite3", "-readonly", db], stdin=subprocess.PIPE,
                             stdout=subprocess.PIPE, text=True)
    print("PRAGMA user_version;", file=shell.stdin, flush=True)
    shell.stdout.readline()
    return shell


class TestSecrets:
    def test_cluster_api(self, fleet, proxy):
        detector, folder = LeakDetector(fleet.plimsoll), fleet.plimsoll.folder
        fleet.create(plant_in_pod(pod("secretive", "10m", nodeName=fleet.busy)))
        daemons = workload("DaemonSet", "secretive", "10m")
        plant_in_pod(daemons["spec"]["template"])
        fleet.create(daemons)
        for each in [daemons, fleet.batch, *fleet.nodes().values(), *fleet.machines().values()]:
            fleet.api.patch(each, {"metadata": {"annotations": planted_annotations(each)}})

        token = fleet.accounts.tokens[LIVE]
        reply = {"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": token}}
        kubeconfig = write_kubeconfig(folder / "kubeconfig", {"server": proxy.url}, {"exec": {
            "apiVersion": reply["apiVersion"], "interactiveMode": "Never", "command": "sh",
            "args": ["-c", 'echo "$REPLY"', secret("plugin-argument")],
            "env": [{"name": "REPLY", "value": json.dumps(reply)},
                    {"name": "KEY", "value": secret("plugin-variable")}]}})
        messages = itertools.cycle(leaky_errors("refusal"))
        for method, path in (("GET", "/nodes"), ("PATCH", "/batch"), ("PATCH", "/workers"),
                             ("POST", "/eviction"), ("POST", "/events")):
            proxy.on(method, path, lambda _: refusal(422, next(messages)), times=1)

        detector.run(*fleet.words("reconcile", "--dry-run"))
        with keep_log(fleet.plimsoll.db):
            for log_format in "text", "json", "text", "json":
                detector.run(*fleet.words("reconcile", *WRITE_ALL, f"--logging-format={log_format}",
                                          kubeconfig=kubeconfig))
                check_published_objects(detector, fleet.api)
                fleet.step()
            assert (folder / "plimsoll.db-wal").stat().st_size
        detector.run(*fleet.words("doctor", kubeconfig=kubeconfig))
        detector.run("why", "pod", "default/secretive")
        detector.run_readers()
        for verb in b"list", b"patch", b"evict":
            assert b"could not " + verb in detector.seen
        assert b"secretive" in detector.seen
        assert b"FailedToScaleUpGroup" in detector.seen and token.encode() not in detector.seen

    def test_gce(self, plane, plimsoll):
        detector = LeakDetector(plimsoll)
        with gce_fake.FakeGce() as cloud:
            fleet = GceFleet(plane, plimsoll, cloud)
            kube_env = (f"KUBELET_KEY: {secret('kube-env')}\n"
                        f"KUBELET_TEST_ARGS: --token={secret('kubelet-flag')}\n"
                        f"AUTOSCALER_ENV_VARS: key={secret('inner')};node_labels=pool=batch\n")
            migs = [fleet.add_mig(f"pool-{name}", machine_type="n1-standard-4", kube_env=kube_env)
                    for name in "abc"]
            echo = f"Invalid value for field 'resource.metadata': '{kube_env}'"
            cloud.on("POST", "pool-a/createInstances", gce_fake.refusal(400, echo))
            migs[1].operation_error = migs[2].create_error = f"INVALID: {echo}"
            migs[2].instances["pool-c-1"] = gce.managed_instance("pool-c-1", error=f"NO: {echo}")
            migs[2].resource["targetSize"] = 1
            for _ in range(2):
                detector.run(*fleet.words("reconcile", *WRITE_ALL))
            detector.run(*fleet.words("doctor"))
        check_published_objects(detector, plane.api)
        plane.clear(LEASES)
        detector.run_readers()
        failed = plimsoll.rows("SELECT DISTINCT node_group FROM decisions WHERE outcome = 'failed'")
        assert len(failed) >= 2 and b"'resource.metadata': ..." in detector.seen
        assert not any(token.encode() in detector.seen for token in cloud.tokens)
