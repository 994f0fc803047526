import pytest

pytest.register_assert_rewrite("support")

from support.program import Plimsoll, program_for  # noqa: E402


@pytest.fixture
def plimsoll(tmp_path, request):
    return Plimsoll(tmp_path, program_for(request.node.nodeid))
