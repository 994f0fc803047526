"""The demo tells the story that its captions promise."""
import re
import subprocess

import pytest
from support.program import RELEASE, ROOT, Plimsoll
from support.sample import scale_ups


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("demo"))
    for name in "demo.db", "day.db", "cheaper.db", "report.html":
        (plimsoll.folder / name).write_text("left by an earlier demo")
    result = subprocess.run([ROOT / "tools/demo/run", RELEASE.resolve(), plimsoll.folder],
                            env=plimsoll.env, text=True, capture_output=True)
    assert (result.returncode, result.stderr) == (0, "")
    return plimsoll, result.stdout


def test_the_tour_orders_nodes_once(demo):
    plimsoll, output = demo
    plimsoll.db = plimsoll.folder / "demo.db"
    assert "least-waste chose it" in output and "Nothing to change." in output
    assert scale_ups(plimsoll) == [("MachineDeployment/fleet/spot-small", 3)]


def test_the_tour_explains_replays_and_verifies(demo):
    _, output = demo
    assert "spot-large: at least-waste" in output
    assert "scale-up MachineDeployment/fleet/spot-large +1" in output
    assert "The record is sound" in output


def test_groups_grow_and_shrink_in_the_day(demo):
    plimsoll, _ = demo
    plimsoll.db = plimsoll.folder / "day.db"
    assert plimsoll.rows("SELECT kind, count(DISTINCT node_group) > 1 FROM decisions GROUP BY 1"
                         ) == [("scale-down", 1), ("scale-up", 1)]
    assert plimsoll.rows("SELECT pod FROM pod_verdicts WHERE last_run IS NULL") == []


def test_the_report_shows_both_days(demo):
    plimsoll, _ = demo
    page = (plimsoll.folder / "report.html").read_text()
    for sign in "2. least-waste", "needs 64 CPUs", "of it idle", "cheaper.db":
        assert sign in page
    assert "unpriced" not in page


def test_it_ends_with_a_saving(demo):
    saving = re.fullmatch(r"# On that day, the cheaper policy saves [\d.]+, or ([\d.]+)%\.",
                          demo[1].splitlines()[-1])
    assert float(saving[1]) > 2
