import pytest

from support.server import CLUSTER_API, ControlPlane, require

SUITE = "the comparison with the scheduler"


@pytest.fixture(scope="package")
def plane(tmp_path_factory):
    require(SUITE, ["kube-scheduler"], crds=[])
    with ControlPlane(tmp_path_factory.mktemp("plane"), crds=[CLUSTER_API], suite=SUITE) as plane:
        yield plane
