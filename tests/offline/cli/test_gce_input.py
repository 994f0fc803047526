"""What gcloud prints, and the flags and files that GCE needs."""
import json

import pytest
import yaml

from support.live import write_kubeconfig
from support.objects import expand, gce

NOWHERE = "http://127.0.0.1:9"
GROUP = gce.group_url("a")
NAMED = "--cloud-provider=gce", f"--nodes=0:5:{GROUP}"
MANAGER = gce.manager("a", 1)
TEMPLATE = gce.instance_template("a", "n1-standard-4", "NODE_LABELS: pool=a")
MACHINE_TYPE = gce.machine_type("n1-standard-4")
REGIONAL = f"{gce.BASE}/regions/us-central1/instanceTemplates/a"
INSTANCE = gce.managed_instance("a-1", action="CREATING")
PODS = expand({"workloads": {"web": {"pending": 2, "cpu": 3, "selector": {"pool": "a"}}}})


def reconcile(plimsoll, documents, *flags, dump=json.dumps, **options):
    for number, document in enumerate(documents):
        (plimsoll.folder / f"{number}.txt").write_text(dump(document))
    return plimsoll.run("reconcile", *(f"--from={n}.txt" for n in range(len(documents))), *flags,
                        **options)


def without(item, *keys):
    return {key: value for key, value in item.items() if key not in keys}


SPELLINGS = {
    "arrays": [[INSTANCE], [], [MACHINE_TYPE], [TEMPLATE], [MANAGER]],
    "objects": [MANAGER, TEMPLATE, MACHINE_TYPE, INSTANCE, {"kind": "compute#zone"}],
    "twice": [[MANAGER, TEMPLATE, MACHINE_TYPE, INSTANCE]] * 2,
    "api-replies": [{"kind": "compute#instanceGroupManagerList", "items": [MANAGER]},
                    {"managedInstances": [INSTANCE]}, TEMPLATE, MACHINE_TYPE],
    "bare-names": [without(MANAGER, "selfLink", "instanceGroup")
                   | {"zone": gce.ZONE, "instanceTemplate": "a"}, without(INSTANCE, "instance"),
                   without(TEMPLATE, "selfLink"), without(MACHINE_TYPE, "selfLink")],
    "short-template-name": [MANAGER | {"instanceTemplate": "a"}, TEMPLATE, MACHINE_TYPE, INSTANCE],
    "project-number": [MANAGER | {"instanceTemplate": REGIONAL.replace(gce.PROJECT, "123")},
                       TEMPLATE | {"selfLink": REGIONAL}, MACHINE_TYPE, INSTANCE],
    "only-a-name": [without(MANAGER, "selfLink", "instanceGroup", "zone"), TEMPLATE, MACHINE_TYPE,
                    INSTANCE],
    "type-of-another-zone": [MANAGER, TEMPLATE, INSTANCE,
                             gce.machine_type("n1-standard-4", "us-east1-b")],
    "canary": [MANAGER | {"instanceTemplate": "canary", "versions": [
        {"instanceTemplate": "canary", "targetSize": {"fixed": 1}},
        {"instanceTemplate": gce.template_url("a"), "targetSize": {"calculated": 0}}]},
        TEMPLATE, MACHINE_TYPE, INSTANCE],
}


@pytest.mark.parametrize("name, dump", [(name, json.dumps) for name in SPELLINGS]
                         + [("arrays", yaml.safe_dump)])
def test_every_spelling_gives_the_same_plan(plimsoll, name, dump):
    assert reconcile(plimsoll, [*SPELLINGS[name], PODS], *NAMED, dump=dump).stderr == ""
    assert plimsoll.rows("SELECT node_group, delta FROM decisions") == [(GROUP, 1)]
    assert plimsoll.rows("SELECT machine, state FROM instances") == [("a-1", "creating")]


@pytest.mark.parametrize("document, cause", [
    ([MANAGER, MANAGER | {"targetSize": 2}], "compute#instanceGroupManager a: it appears twice"),
    (MANAGER | {"targetSize": "many"}, 'targetSize is "many", and should be a whole number'),
    (MANAGER | {"targetSize": -1}, "targetSize is out of range"),
    (without(gce.manager("b", 1), "selfLink", "instanceGroup", "zone"), "no selfLink"),
    (without(MACHINE_TYPE, "memoryMb"), "guestCpus or memoryMb is missing"),
    (TEMPLATE | {"properties": {"disks": 1}}, "properties.disks is a number"),
    ({"currentAction": "NONE"}, "a managed instance has no name"),
    ({"managedInstances": {"a": 1}}, "managedInstances should be a list"),
    ({"managedInstances": [INSTANCE], "nextPageToken": "x"}, "only one page"),
    ({"kind": "compute#machineTypeList", "items": [], "nextPageToken": "x"}, "only one page"),
])
def test_a_bad_object_is_named_with_its_cause(plimsoll, document, cause):
    stderr = reconcile(plimsoll, [document], *NAMED, status=2).stderr
    assert "0.txt: line 1: " in stderr and cause in stderr


def test_the_output_of_several_commands_may_share_a_file(plimsoll):
    reconcile(plimsoll, [SPELLINGS["arrays"]], *NAMED,
              dump=lambda arrays: "\n".join(map(json.dumps, arrays)))
    assert plimsoll.rows("SELECT machine FROM instances") == [("a-1",)]


def test_a_template_whose_metadata_was_cut_is_not_trusted(plimsoll):
    cut = TEMPLATE | {"properties": without(TEMPLATE["properties"], "metadata")}
    assert "has no metadata" in reconcile(plimsoll, [MANAGER, cut, MACHINE_TYPE], *NAMED).stderr
    assert plimsoll.rows("SELECT reason FROM group_faults") == [("invalid-template",)]


def test_the_cloud_config_bounds_discovery_in_a_snapshot_too(plimsoll):
    (plimsoll.folder / "gce.conf").write_text(f"[global]\nlocal-zone = {gce.ZONE}\n")
    managers = [gce.manager(f"pool-{zone}", 0, zone)
                for zone in (gce.ZONE, "us-central1-b", "us-east1-b")]
    for flag, count in ("--regional=false", 1), ("--regional", 2):
        reconcile(plimsoll, [managers], "--cloud-provider=gce", "--cloud-config=gce.conf", flag,
                  "--node-group-auto-discovery=mig:namePrefix=pool,max=1")
        assert plimsoll.rows("SELECT count(*) FROM node_groups") == [(count,)]


@pytest.mark.parametrize("flag, cause", [
    ("--cloud-provider=clusterapi", "--nodes needs --cloud-provider=gce"),
    ("--nodes=5", "MIN:MAX:URL"),
    (f"--nodes=x:1:{GROUP}", 'the minimum is "x"'),
    (f"--nodes=2:1:{GROUP}", "the maximum is below the minimum"),
    (f"--nodes=0:1:{GROUP}", "names the group a twice"),
    ("--nodes=0:1:a", "the URL should end in projects/"),
    (f"--nodes=0:1:{gce.BASE}/regions/r/instanceGroups/a", "only zonal groups"),
    ("--node-group-auto-discovery=clusterapi:", 'start with "mig:"'),
    ("--node-group-auto-discovery=mig:max=1", "needs a namePrefix"),
    ("--node-group-auto-discovery=mig:namePrefix=a", "needs a max"),
    ("--node-group-auto-discovery=mig:namePrefix=a.*,max=1", "not a pattern"),
    ("--node-group-auto-discovery=mig:namePrefix=a,max=1,zone=b", '"zone=b" should be'),
    ("--cloud-config=0.txt", "0.txt: line 1 should be KEY = VALUE"),
])
def test_a_bad_flag_is_named_with_its_cause(plimsoll, flag, cause):
    assert cause in reconcile(plimsoll, [MANAGER], *NAMED, flag, status=2).stderr


def test_gcloud_output_asks_for_its_provider(plimsoll):
    assert "needs --cloud-provider=gce" in reconcile(plimsoll, [[INSTANCE]], status=2).stderr


@pytest.mark.parametrize("key, flag, cause", [
    ("secret", "--dry-run", "key.json: it is not a JSON object"),
    ({"type": "authorized_user"}, "--dry-run", 'its type should be "service_account"'),
    ({"type": "service_account", "universe_domain": "example.test"}, "--dry-run",
     "universe_domain"),
    ({"type": "service_account", "client_email": "a", "private_key": "secret"}, "--dry-run",
     "not an RSA key"),
    ({}, "--gce-endpoint=http://compute.invalid", "credentials go only over https://"),
])
def test_bad_credentials_are_refused_before_anything_is_sent(plimsoll, key, flag, cause):
    (plimsoll.folder / "key.json").write_text(json.dumps(key))
    kubeconfig = write_kubeconfig(plimsoll.folder / "kubeconfig", {"server": NOWHERE}, {})
    stderr = plimsoll.run("reconcile", *NAMED, f"--kubeconfig={kubeconfig}",
                          f"--gce-endpoint={NOWHERE}", flag, status=2,
                          env={"GOOGLE_APPLICATION_CREDENTIALS": "key.json"}).stderr
    assert cause in stderr and "secret" not in stderr
