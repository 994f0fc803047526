import pytest

pytest.register_assert_rewrite("support")

from support.program import Plimsoll  # noqa: E402


@pytest.fixture
def plimsoll(tmp_path):
    return Plimsoll(tmp_path)
