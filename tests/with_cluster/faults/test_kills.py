"""SIGKILL at any write of a migration, a prune or a rewind. live/kills.py kills live passes."""
import signal
from collections import Counter

import pytest

from faults.sampling import LONG_FORM
from faults.recovery import recovered_copy
from faults.fault_injector import Fault

KILLS = LONG_FORM // 10 or 2


def progress(command):
    copy = recovered_copy(command)
    (version,), = copy.rows("PRAGMA user_version")
    is_pruning = version > 1 and copy.rows("SELECT 1 FROM unfinished_prune")
    return f"format {version}" + (", in mid-prune" if is_pruning else "")


@pytest.mark.parametrize("name", ["first-pass", "upgrade", "prune", "pass-that-prunes", "rewind"])
def test_a_killed_command_leaves_a_sound_file(command, name):
    counter = Fault(command, "disk")
    command.attempt(counter)
    kill_points = Counter()
    for number in counter.sample(KILLS, name):
        fault = Fault(command, "disk", number, "kill")
        assert command.attempt(fault)[0] == (-signal.SIGKILL if fault.was_injected() else 0)
        kill_points[progress(command) if fault.was_injected() else "missed"] += 1
        command.check_recovery()
    print(f"\n{name}: {dict(kill_points)}")
    assert kill_points.keys() - {"missed"}
