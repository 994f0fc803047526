"""SIGKILL at any write of a migration, a prune or a rewind. live/kills.py kills live passes."""
import signal
from collections import Counter

import pytest

from faults.length import LONG_FORM
from faults.remains import mended_copy
from faults.fault_injector import Sabotage

KILLS = LONG_FORM // 10 or 2


def progress(errand):
    copy = mended_copy(errand)
    (version,), = copy.rows("PRAGMA user_version")
    is_pruning = version > 1 and copy.rows("SELECT 1 FROM unfinished_prune")
    return f"format {version}" + (", in mid-prune" if is_pruning else "")


@pytest.mark.parametrize("name", ["first-pass", "upgrade", "prune", "pass-that-prunes", "rewind"])
def test_a_killed_command_leaves_a_sound_file(errand, name):
    census = Sabotage(errand, "disk")
    errand.attempt(census)
    landings = Counter()
    for number in census.sample(KILLS, name):
        sabotage = Sabotage(errand, "disk", number, "kill")
        assert errand.attempt(sabotage)[0] == (-signal.SIGKILL if sabotage.has_struck() else 0)
        landings[progress(errand) if sabotage.has_struck() else "missed"] += 1
        errand.check_recovery()
    print(f"\n{name}: {dict(landings)}")
    assert landings.keys() - {"missed"}
