import pytest

pytest.register_assert_rewrite("faults.commands", "faults.live")

from faults.commands import Command, SteadyUsage, add_inputs  # noqa: E402
from record.days import play_days  # noqa: E402
from support.program import RELEASE, Plimsoll  # noqa: E402


@pytest.fixture(scope="package")
def steady_usage():
    with SteadyUsage() as started:
        yield started


@pytest.fixture(scope="package")
def prepared(tmp_path_factory, steady_usage):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("prepared"), RELEASE)
    play_days(plimsoll)
    add_inputs(plimsoll, steady_usage)
    return plimsoll


@pytest.fixture
def command(name, tmp_path, prepared, steady_usage):
    return Command(tmp_path, name, prepared, steady_usage)
