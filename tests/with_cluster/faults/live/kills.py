"""SIGKILL at random points of scale-ups and drains."""
import signal
import time
from collections import Counter

from faults.sampling import LONG_FORM, rng_for
from faults.live.fleet import ScalingFleet
from faults.fault_injector import Fault
from support.live_fleet import writes

# How far past a commit a kill may fall, in calls of each kind.
KILL_WINDOW = {"network": 12, "disk": 12, "sqlite": 400}
MAX_SYNCS = 12


def run_and_kill(fleet, rng):
    """Returns its exit status, since a pass may end first."""
    kind = rng.choice([*KILL_WINDOW, "network", "time"])
    if kind == "time":
        process = fleet.start()
        time.sleep(rng.uniform(0, 0.3))
        process.kill()
    else:
        process = fleet.start(env=Fault(fleet.plimsoll, kind, rng.randint(1, KILL_WINDOW[kind]),
                                        "kill", rng.randint(0, MAX_SYNCS)).env)
    errors = process.communicate(timeout=120)[1]
    assert process.returncode in (0, -signal.SIGKILL), errors
    return process.returncode


class TestKills:
    def test_passes_that_are_killed_do_each_thing_once(self, plane):
        rng, kills, fleets = rng_for("kills"), Counter(), 0
        while kills.total() < (LONG_FORM or 8):
            fleets += 1
            with ScalingFleet(plane) as fleet:
                while not fleet.is_done():
                    requests = plane.audit()
                    if run_and_kill(fleet, rng):
                        sent = writes(requests())
                        kills[f"after a write to {sent[-1][1]}" if sent else "before any"] += 1
                    fleet.check_cluster()
                    fleet.check_record()
                    if rng.random() < 0.5:
                        fleet.step()
                fleet.finish()
                outcomes = [each[1] for each in fleet.outcomes() if each[2] != "not-applied"]
                assert outcomes == ["done"] * 3
        print(f"\n{kills.total()} kills in {fleets} fleets: {dict(kills)}")
