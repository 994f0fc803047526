from collections import Counter

import pytest

pytest.register_assert_rewrite("support")

from support.program import Plimsoll, is_sampled, program_for  # noqa: E402

ONE_VARIANT_IN = 3


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="the form that CI runs: docs/testing.md")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("quick"):
        return
    variants_seen, kept, left_out = Counter(), [], []
    for item in items:
        test = item.nodeid.partition("[")[0]
        is_spare = test.startswith("tests/e2e/") and variants_seen[test] % ONE_VARIANT_IN
        variants_seen[test] += 1
        (left_out if is_spare or item.get_closest_marker("long") else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


@pytest.fixture
def plimsoll(tmp_path, request):
    return Plimsoll(tmp_path, program_for(request.node.nodeid, request.config.getoption("quick")))


@pytest.fixture
def is_audited(request):
    """Whether to check the record too, in a test that is about something else."""
    return not request.config.getoption("quick") or is_sampled(request.node.nodeid)
