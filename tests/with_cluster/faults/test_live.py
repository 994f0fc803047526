"""Gathers the tests of live/, so that one worker runs them all on one control plane."""
import pytest

from faults.live.disk import TestDisk
from faults.live.kills import TestKills
from faults.live.network import TestNetwork
from faults.live.fleet import ScalingFleet, add_waiting_pods
from faults.live.secrets import TestSecrets
from support.live_accounts import AccountsProxy
from support.server import CLUSTER_API, ControlPlane

__all__ = ["TestDisk", "TestKills", "TestNetwork", "TestSecrets"]


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane"), "audit", crds=[CLUSTER_API]) as started:
        add_waiting_pods(started)
        yield started


@pytest.fixture
def fleet(plane):
    with ScalingFleet(plane) as built:
        yield built


@pytest.fixture
def proxy(plane, fleet):
    with AccountsProxy(plane, fleet.plimsoll.folder / "proxy") as started:
        yield started
