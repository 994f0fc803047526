"""SIGKILL at random points of scale-ups and drains."""
import signal
import time
from collections import Counter

from faults.length import LONG_FORM, dice_for
from faults.live.scene import Scene
from faults.fault_injector import Sabotage
from support.live_fleet import writes

# How far past a commit a kill may fall, in calls of each kind.
REACH = {"network": 12, "disk": 12, "sqlite": 400}
MOST_SYNCS = 12


def run_to_its_death(scene, dice):
    """Returns its exit status, since a pass may end first."""
    kind = dice.choice([*REACH, "network", "time"])
    if kind == "time":
        process = scene.start()
        time.sleep(dice.uniform(0, 0.3))
        process.kill()
    else:
        process = scene.start(env=Sabotage(scene.plimsoll, kind, dice.randint(1, REACH[kind]),
                                           "kill", dice.randint(0, MOST_SYNCS)).env)
    errors = process.communicate(timeout=120)[1]
    assert process.returncode in (0, -signal.SIGKILL), errors
    return process.returncode


class TestKills:
    def test_passes_that_are_killed_do_each_thing_once(self, plane):
        dice, landings, scenes = dice_for("kills"), Counter(), 0
        while landings.total() < (LONG_FORM or 8):
            scenes += 1
            with Scene(plane) as scene:
                while not scene.is_done():
                    requests = plane.audit()
                    if run_to_its_death(scene, dice):
                        sent = writes(requests())
                        landings[f"after a write to {sent[-1][1]}" if sent else "before any"] += 1
                    scene.check_cluster()
                    scene.check_record()
                    if dice.random() < 0.5:
                        scene.step()
                scene.finish()
                outcomes = [each[1] for each in scene.outcomes() if each[2] != "not-applied"]
                assert outcomes == ["done"] * 3
        print(f"\n{landings.total()} kills in {scenes} scenes: {dict(landings)}")
