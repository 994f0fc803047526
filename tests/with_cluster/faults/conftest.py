import pytest

pytest.register_assert_rewrite("faults.errands", "faults.live")

from faults.errands import Errand, SteadyUsage, furnish  # noqa: E402
from record.days import play_days  # noqa: E402
from support.program import RELEASE, Plimsoll  # noqa: E402


@pytest.fixture(scope="package")
def steady_usage():
    with SteadyUsage() as started:
        yield started


@pytest.fixture(scope="package")
def furnished(tmp_path_factory, steady_usage):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("furnished"), RELEASE)
    play_days(plimsoll)
    furnish(plimsoll, steady_usage)
    return plimsoll


@pytest.fixture
def errand(name, tmp_path, furnished, steady_usage):
    return Errand(tmp_path, name, furnished, steady_usage)
