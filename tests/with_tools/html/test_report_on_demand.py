"""Groups from a catalogue, on the page and in the SQL reports."""
import re

import pytest
from pages import part, says, write_report
from reports.shell import History, report
from support.objects import time_at

FLAGS = "--node-autoprovisioning-enabled", "--machine-catalogue=types.csv"
CATALOGUE = "type,copy,template,cpu,memory\nlarge,a,large,16,64Gi\nhuge,a,huge,64,256Gi\n"
LARGE = "plimsoll-large-378682"  # its name follows from its row
CREATED = {LARGE: {"max": 7, "replicas": 1}}


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    """The large group is planned at 0. It is created at 1m, deleted at 3m, and created again at
    4m. The huge one stays a candidate."""
    history = History(tmp_path_factory.mktemp("twice"))
    (history.plimsoll.folder / "types.csv").write_text(CATALOGUE)

    def create():
        history.decide(LARGE, 0, "done", kind="create-group")
        history.decide(LARGE, 1, "done")

    history.at("0", *FLAGS, groups={"a": {"openshift": {"maxPods": 250}}},
               workloads={"web": {"pending": 1, "cpu": 8}})
    history.at("1m", *FLAGS, workloads=None)
    create()
    history.at("2m", *FLAGS, groups=CREATED)
    history.decide(LARGE, -1, "done")
    history.at("3m", *FLAGS, groups={LARGE: {"replicas": 0}})
    history.decide(LARGE, 0, "done", kind="delete-group")
    history.at("4m", *FLAGS, groups={LARGE: None})
    create()
    history.at("5m", *FLAGS, groups=CREATED)
    return history


def test_a_planned_group_is_listed_and_neither_charted_nor_counted(twice):
    page = write_report(twice.plimsoll, f"--until={time_at('30s')}")
    assert "over 1 node group made 2 decisions" in says(page, "header")
    assert re.findall("<b>(.*?)</b></span></h3>", part(page, "sizes")) == ["a"]
    assert f"create-group MachineDeployment/fleet/{LARGE} planned" in says(page, "decisions")
    assert re.search(rf'<option value="\d+">MachineDeployment/fleet/{LARGE}<', page)
    assert f"{LARGE} only a candidate · 16 CPU" in says(page, "templates")


def test_a_created_group_is_charted_while_it_exists(twice):
    page = write_report(twice.plimsoll)
    assert "over 2 node groups" in says(page, "header")
    assert "Nodes ordered 3 in 3 scale-ups Nodes given up 1" in says(page, "header")
    (chart,) = [each for each in part(page, "sizes").split("<figure") if "<b>plimsoll-" in each]
    assert "bounds 0–7" in chart
    target = re.search('<g class="dashed">.*? d="(.*?)"', chart).group(1)
    assert re.findall(r"M(\d+)", target) == ["240", "600"]  # 2m and 5m, of 6m in 720 steps
    assert re.findall(r"-(\w+)-\w+ only a candidate", says(page, "templates")) == ["huge"]


def test_creation_and_deletion_have_marks_and_filters_of_their_own(twice):
    page = write_report(twice.plimsoll)
    assert "Group created Group deleted" in says(page, "sizes")
    for kind in "create", "delete":
        assert re.search(f'{kind}-group [^<]*{LARGE}</title><use href="#{kind}"', page)
        assert f"<option>{kind}-group</option>" in page and f'data-kind="{kind}-group"' in page


def test_a_group_that_comes_back_is_nobody_elses_change(twice):
    assert report("changes", twice.db, "kind asked", since=time_at("1m")) == [
        ("create-group", 0), ("scale-up", 1), ("scale-down", -1), ("delete-group", 0),
        ("create-group", 0), ("scale-up", 1)]


def test_a_candidate_has_no_bounds_dialect_or_hours(twice):
    assert report("configuration", twice.db, "event subject") == []
    assert report("dialects", twice.db, "node_group") == [("a",)]
    assert report("clusters", twice.db, "groups openshift_groups") == [(2, 1)]
    assert report("node-hours", twice.db, "node_group hours") == [("a", 0.1), (LARGE, 0.05)]


def test_only_steps_of_a_target_can_flap(twice):
    assert report("flapping", twice.db, "node_group steps reversals") == [(LARGE, 3, 2)]
    assert report("flapping", twice.db, "steps", until=time_at("3m")) == []


def test_a_group_that_someone_replaces_has_taken_no_step(tmp_path):
    history = History(tmp_path)
    for minute, group in enumerate([{"replicas": 0}, {"replicas": 3}, None, {"replicas": 1}]):
        history.at(f"{minute}m", groups={"a": group, "b": {}})
    assert report("flapping", history.db, "reversals") == []
    assert report("changes", history.db, "kind changed") == [("outside", 3)]
