"""The demo tells the story that its captions promise."""
import subprocess

from support.program import RELEASE, ROOT, Plimsoll
from support.sample import scale_ups


def test_the_demo_can_be_run_twice(tmp_path):
    plimsoll = Plimsoll(tmp_path)
    plimsoll.db = tmp_path / "demo.db"
    for _ in range(2):
        result = subprocess.run([ROOT / "tools/demo/run", RELEASE.resolve(), tmp_path],
                                env=plimsoll.env, text=True, capture_output=True)
        assert (result.returncode, result.stderr) == (0, "")
        assert "least-waste chose it" in result.stdout and "Nothing to change." in result.stdout
        assert scale_ups(plimsoll) == [("MachineDeployment/fleet/spot-small", 3)]
