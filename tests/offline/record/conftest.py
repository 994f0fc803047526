import gzip
import shutil
from pathlib import Path

import pytest

from record.days import play_days
from support.program import Plimsoll


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("days"))
    play_days(plimsoll)
    return plimsoll


@pytest.fixture
def days(plimsoll, played):
    """The program, with the history of record/days.py."""
    shutil.copytree(played.folder, plimsoll.folder, dirs_exist_ok=True)
    return plimsoll


@pytest.fixture
def first_format(plimsoll):
    """A file that the first format's program wrote on a live cluster: a dry run, a drain of two
    passes, and a scale-up with a choice of groups, beside a pod that nothing can help."""
    plimsoll.db.write_bytes(
        gzip.decompress((Path(__file__).parent / "format-1.db.gz").read_bytes()))
    return plimsoll
