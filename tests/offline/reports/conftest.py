import pytest

from .shell import History


@pytest.fixture
def history(tmp_path):
    return History(tmp_path)
