"""A real API server and etcd on loopback, with the Cluster API CRDs and no controllers."""
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stand_in_api import Api, path_to

TOOLS = Path(__file__).resolve().parent.parent
CRDS = Path(os.environ.get("PLIMSOLL_CRDS", TOOLS.parent.parent / "shared" / "crds"))
CRD_FOLDERS = (CRDS / "cluster-api-v1beta1", TOOLS / "crds")


class BenchError(Exception):
    """The benchmark cannot go on, or its figures would mean nothing."""


def _script(verb: str, folder: Path) -> None:
    result = subprocess.run([TOOLS / "control-plane", verb, folder], capture_output=True, text=True)
    if result.returncode != 0:
        raise BenchError(result.stderr.strip())


def _await_path(api: Api, path: str) -> None:
    deadline = time.monotonic() + 90
    while api.exchange("GET", path)[0] != 200:
        if time.monotonic() > deadline:
            raise BenchError(f"the API server never served {path}")
        time.sleep(0.1)


def _install_crd(api: Api, source: Path) -> None:
    spec = api.call("POST", path_to("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
                    source.read_bytes(), "application/yaml")["spec"]
    version = next(each["name"] for each in spec["versions"] if each["storage"])
    _await_path(api, path_to(f"{spec['group']}/{version}", spec["names"]["kind"]))


def start(folder: Path) -> None:
    for crds in CRD_FOLDERS:
        if not any(crds.glob("*.yaml")):
            raise BenchError(f"no CRDs in {crds}; $PLIMSOLL_CRDS names their folder")
    _script("up", folder)
    api = Api(folder / "kubeconfig")
    for crds in CRD_FOLDERS:
        for source in sorted(crds.glob("*.yaml")):
            _install_crd(api, source)
    for name in ("default", "kube-system"):
        _await_path(api, path_to("v1", "Namespace", name=name))


@contextmanager
def running(folder: Path) -> Iterator[None]:
    try:
        start(folder)
        yield
    finally:
        _script("down", folder)


def etcd_address(folder: Path) -> str:
    process = (folder / "etcd.pid").read_text().strip()
    words = Path("/proc", process, "cmdline").read_text().split("\0")
    return words[words.index("--listen-client-urls") + 1].removeprefix("http://")
