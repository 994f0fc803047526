import pytest

from support.server import CLUSTER_API, ControlPlane, require


@pytest.fixture(scope="package")
def plane(tmp_path_factory):
    require("kube-scheduler")
    with ControlPlane(tmp_path_factory.mktemp("plane"), crds=[CLUSTER_API]) as plane:
        yield plane
