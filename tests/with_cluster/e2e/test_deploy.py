"""What tools/deploy holds, put to a real server."""
import json
import shlex
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest

from stand_in.api import ApiError, path_to
from support.deploy import VARIANTS, pod_spec
from support.live_accounts import LIVE, SHADOW, render
from support.live_objects import group
from support.program import RELEASE, ROOT
from support.server import wait_for

DEPLOY = ROOT / "tools" / "deploy"
GROW = "--enforce-node-group-min-size"


def try_out(api, item):
    """Has the server validate and admit it, and store nothing."""
    path = path_to(item["apiVersion"], item["kind"], item["metadata"].get("namespace", ""))
    try:
        api.call("POST", f"{path}?dryRun=All&fieldValidation=Strict", item)
    except ApiError as error:
        if error.status != 409:  # The roles are there already.
            raise


def test_every_variant_is_valid_and_its_pod_is_restricted(cluster):
    api, [namespace] = cluster.api, [each for each in render("live") if each["kind"] == "Namespace"]
    api.patch(namespace, namespace)
    objects = {json.dumps(each, sort_keys=True): each
               for variant in VARIANTS for each in render(*variant)}.values()
    priority = api.create(next(each for each in objects if each["kind"] == "PriorityClass"))

    def pod(spec):
        return {"apiVersion": "v1", "kind": "Pod", "spec": spec,
                "metadata": {"name": "trial", "namespace": "plimsoll"}}

    def is_refused(spec):
        status, reply = api.exchange("POST", "/api/v1/namespaces/plimsoll/pods?dryRun=All",
                                     json.dumps(pod(spec)).encode())
        return status == 403 and b'violates PodSecurity \\"restricted' in reply
    wait_for(lambda: is_refused(pod_spec(render("live")) | {"securityContext": {}}),
             "the level to be enforced")
    cluster.accounts.extend_to("openshift-machine-api")
    for each in objects:
        try_out(api, each)
    for variant in VARIANTS:
        try_out(api, pod(pod_spec(render(*variant))))
    api.delete(priority)


def can_unshare():
    probe = ["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", "/var/run"]
    return shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0


def run_in_pod(cluster, spec, *commands):
    """With the pod's variables and account, in a root where only its volumes can be written.

    Where a private mount cannot be had, the account is reached through a kubeconfig.
    """
    folder, address = cluster.plimsoll.folder, urlsplit(cluster.api.url)
    [container], account = spec["containers"], spec["serviceAccountName"]
    if not can_unshare():
        for words in commands:
            cluster.plimsoll.run(*words, env={
                "KUBECONFIG": str(cluster.accounts.kubeconfig.paths[account])})
        return
    root = folder / "root"
    secrets = root / "var/run/secrets/kubernetes.io/serviceaccount"
    secrets.mkdir(parents=True)
    (secrets / "token").write_text(cluster.accounts.tokens[account])
    shutil.copy(cluster.plane.folder / "ca.crt", secrets)
    shutil.copy(RELEASE, root)
    mounts = {f"/{name}": f"/{name}" for name in ("usr", "dev")}
    for name in "lib", "lib64":
        (root / name).symlink_to(f"usr/{name}")
    for mount in container["volumeMounts"]:
        (folder / mount["name"]).mkdir()
        mounts[mount["mountPath"]] = folder / mount["name"]
    script = [["mount", "--bind", root, root]]
    for target, source in mounts.items():
        (root / target[1:]).mkdir(parents=True)
        script.append(["mount", "--rbind", source, root / target[1:]])
    script.append(["mount", "-o", "remount,bind,ro", root])
    script += [["unshare", f"--root={root}", "/plimsoll", *words] for words in commands]
    result = subprocess.run(
        ["unshare", "-rm", "sh", "-ec", "\n".join(shlex.join(map(str, each)) for each in script)],
        text=True, capture_output=True,
        env={each["name"]: each["value"] for each in container["env"]} | {
            "PATH": cluster.plimsoll.env["PATH"], "KUBERNETES_SERVICE_HOST": address.hostname,
            "KUBERNETES_SERVICE_PORT": str(address.port)})
    assert (result.returncode, result.stderr) == (0, ""), result.stdout


def test_the_cron_jobs_pod_acts_with_its_own_account_and_mounts(cluster):
    workers = cluster.create(group("workers", minimum=1))
    spec, requests = pod_spec(render("cronjob")), cluster.plane.audit()
    _, *flags = arguments = [*spec["containers"][0]["args"], GROW]
    run_in_pod(cluster, spec, ["doctor", *flags], arguments, ["doctor", *flags], ["replay"],
               ["why", "group", "workers"])
    assert {event["user"]["username"] for event in requests()} == {
        f"system:serviceaccount:plimsoll:{LIVE}"}
    assert cluster.replicas(workers) == 1


def crontab_command():
    [line] = [each for each in (DEPLOY / "crontab").read_text().splitlines() if each[0] == "*"]
    return line.split(None, 6)[-1]


def service_command():
    settings = dict(line.partition("=")[::2]
                    for line in (DEPLOY / "systemd" / "plimsoll.service").read_text().splitlines())
    return f"{settings['Environment']} {settings['ExecStart']}"


@pytest.mark.parametrize("command", [crontab_command, service_command])
@pytest.mark.parametrize("account, flags, replicas", [(SHADOW, "--dry-run", 0), (LIVE, "", 1)])
def test_cron_and_systemd_pass_in_silence(cluster, command, account, flags, replicas):
    workers, folder = cluster.create(group("workers", minimum=1)), cluster.plimsoll.folder
    shutil.copy(cluster.accounts.kubeconfig.paths[account], folder / "kubeconfig")
    line = command().replace("/etc/plimsoll", str(folder)).replace("/var/lib/plimsoll", str(folder))
    result = subprocess.run(f"{line} {GROW} {flags}", shell=True, text=True, capture_output=True,
                            env={"PATH": str(RELEASE.parent)})
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
    assert (cluster.replicas(workers), cluster.run_statuses()) == (replicas, ["ok"])
