"""Ways to leak a secret that need no cluster. live/secrets.py has the others."""
import base64
import json
import stat

import pytest

from faults.commands import SteadyUsage
from faults.planted_secrets import (LeakDetector, leaky_errors, plant_in_pod, planted_annotations,
                                    secret)
from support.gce_fake import FakeGce
from support.live_accounts import write_kubeconfig
from support.live_objects import openshift_group, pod
from support.program import RELEASE, Plimsoll
from support.sample import NOW, as_list, sample
from support.server_http import Reply
from support.server_mock import MockApiServer
from support.server_webhook import container, pod_of, review_of

COLLECT = "collect", "--max-data-age=1h"


@pytest.fixture
def plimsoll(tmp_path):
    return Plimsoll(tmp_path, RELEASE)


@pytest.fixture
def detector(plimsoll):
    return LeakDetector(plimsoll)


def with_password(url):
    return url.replace("//", f"//me:{secret('url')}%40@")


def test_a_snapshot(plimsoll, detector):
    machine_set = openshift_group("secretive")
    machine_set["spec"]["template"]["spec"]["providerSpec"]["value"]["userData"] = secret("spec")
    machine_set["metadata"]["annotations"] |= planted_annotations({})
    others = [{"apiVersion": "v1", "kind": kind, "data": {"key": secret(kind)},
               "metadata": {"name": "keys", "namespace": "kube-system"}}
              for kind in ("Secret", "ConfigMap")]
    text = json.dumps(as_list([*sample(), machine_set, plant_in_pod(pod("secretive")), *others]))
    cut = text.index(secret("variable")) + 15
    for content, status in (text[:cut], 2), (f"{text[:cut]}\\q{text[cut:]}", 2), (text, 0):
        (plimsoll.folder / "cluster.json").write_text(content)
        assert detector.run("reconcile", "--from=cluster.json", f"--now={NOW}") == status
    detector.run_readers()
    assert b"secretive" in detector.seen


def test_a_review(plimsoll, detector, steady_usage):
    assert detector.run(*COLLECT, f"--prometheus-url={steady_usage.url}") == 0
    review = review_of(plant_in_pod(pod_of("web", container())))
    (plimsoll.folder / "review.json").write_text(json.dumps(review))
    reply = json.loads(plimsoll.run("admit", "--review=review.json").stdout)
    detector.check("the patch", base64.b64decode(reply["response"]["patch"]))
    assert detector.run("report", "--out=out.html") == 0


@pytest.mark.parametrize("command", ["reconcile", "doctor"])
@pytest.mark.parametrize("cluster", [
    {"server": with_password("http://127.0.0.1:{port}")},
    {"server": "http://127.0.0.1:{port}", "proxy-url": with_password("http://127.0.0.1:{port}")},
    {"server": "http://127.0.0.1:{port}", "proxy-url": with_password("http://127.0.0.1:port")},
    {"server": with_password("http://127.0.0.1:port")},
], ids=["server", "proxy", "bad-proxy", "bad-server"])
def test_a_password_in_a_kubeconfigs_url(plimsoll, detector, command, cluster):
    with MockApiServer(None) as server:
        path = write_kubeconfig(
            plimsoll.folder / "kubeconfig",
            {key: url.format(port=server.port) for key, url in cluster.items()},
            {"token": secret("token")})
        assert detector.run(command, f"--kubeconfig={path}") in (1, 2)


def test_prometheus_gets_the_password_in_its_url_and_its_errors_are_cut(detector):
    for echo in leaky_errors("prometheus"):
        for status, body in (401, {"error": echo}), (200, {"warnings": [echo]}):
            with SteadyUsage() as server:
                server.on("POST", "", Reply(status, body))
                assert detector.run(*COLLECT, f"--prometheus-url={with_password(server.url)}") == 1
    assert server.requests[0].headers["Authorization"] == (
        "Basic " + base64.b64encode(f"me:{secret('url')}@".encode()).decode())
    assert b"denied the request: ..." in detector.seen


def test_prometheus_cannot_redirect_a_token(plimsoll, steady_usage):
    (plimsoll.folder / "token").write_text(secret("token"))
    with SteadyUsage() as server:
        server.on("POST", "", Reply(307, headers={"Location": f"{steady_usage.url}/moved"}))
        assert "HTTP 307" in plimsoll.run(*COLLECT, f"--prometheus-url={server.url}",
                                          "--prometheus-token-file=token", status=1).stderr
    assert steady_usage.seen("POST", "/moved") == []


@pytest.mark.parametrize("method, path", [("POST", "/oauth"), ("GET", "/instanceGroupManagers")])
def test_google_cannot_redirect_a_credential(plimsoll, method, path):
    with MockApiServer(None, "good") as cluster, FakeGce() as cloud:
        cloud.on(method, path, Reply(307, headers={"Location": f"{cluster.url}/moved"}))
        kubeconfig = write_kubeconfig(plimsoll.folder / "kubeconfig", {"server": cluster.url},
                                      {"token": "good"})
        result = plimsoll.run(
            "reconcile", "--dry-run", f"--kubeconfig={kubeconfig}", "--cloud-provider=gce",
            f"--gce-endpoint={cloud.url}/compute/v1",
            "--node-group-auto-discovery=mig:namePrefix=pool-,max=1", status=1,
            env={"GCE_METADATA_HOST": f"127.0.0.1:{cloud.port}",
                 "GOOGLE_APPLICATION_CREDENTIALS": str(cloud.write_key(plimsoll.folder))})
    assert "HTTP 307" in result.stderr and cluster.seen(method, "/moved") == []


def test_files_are_private_whatever_the_umask(plimsoll, detector):
    (plimsoll.folder / "in.json").write_text(json.dumps(as_list(sample())))
    for words in (["reconcile", "--from=in.json"], ["backup", "out.db"],
                  ["report", "--out=out.html"]):
        assert detector.run(*words, umask=0) == 0
    assert {path.name: stat.S_IMODE(path.stat().st_mode) for path in plimsoll.folder.iterdir()
            if path.name != "in.json"} == dict.fromkeys(
        ["plimsoll.db", "plimsoll.db-wal", "plimsoll.db-shm", "out.db", "out.html"], 0o600)
