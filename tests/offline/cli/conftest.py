import shutil

import pytest

from support.program import Plimsoll
from support.sample import NOW, sample


@pytest.fixture(scope="session")
def first_pass(tmp_path_factory):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("first-pass"))
    plimsoll.reconcile_snapshot(sample(), now=NOW)
    return plimsoll


@pytest.fixture
def used(plimsoll, first_pass):
    """The program, with a database and a snapshot.json from one pass over the sample."""
    shutil.copytree(first_pass.folder, plimsoll.folder, dirs_exist_ok=True)
    return plimsoll
