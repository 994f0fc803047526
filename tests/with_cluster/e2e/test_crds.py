"""The project's own CRDs, which a plain clone runs on. CI has the real ones."""
import json

import pytest
import yaml

from crds import CLUSTER_API, CLUSTER_API_V1BETA1, OPENSHIFT, crds_in, own_crds_in

SETS = [CLUSTER_API, CLUSTER_API_V1BETA1, OPENSHIFT]


def field_types(schema, path=""):
    yield path, schema.get("type")
    for name, member in schema.get("properties", {}).items():
        yield from field_types(member, f"{path}.{name}")
    for key in schema.keys() & {"items", "additionalProperties"}:
        yield from field_types(schema[key], f"{path}[]")


def served_versions(text):
    return {each["name"]: each for each in yaml.load(text, yaml.CSafeLoader)["spec"]["versions"]
            if each["served"]}


@pytest.mark.parametrize("name", SETS)
def test_the_server_accepts_them(plane, name):
    for crd in map(json.loads, own_crds_in(name).values()):
        crd["spec"]["group"] = "own.example.org"  # Their usual names are taken.
        crd["metadata"]["name"] = f"{crd['spec']['names']['plural']}.own.example.org"
        created = plane.api.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
                                         "?dryRun=All&fieldValidation=Strict", crd)
        assert created["status"]["storedVersions"] == [crd["spec"]["versions"][-1]["name"]]


@pytest.mark.parametrize("name", SETS)
def test_they_declare_nothing_that_those_in_use_lack(name):
    """This can fail only with $PLIMSOLL_CRDS, as in CI."""
    own, in_use = own_crds_in(name), crds_in(name)
    assert own.keys() == in_use.keys()
    for plural in own:
        ours, theirs = served_versions(own[plural]), served_versions(in_use[plural])
        assert ours.keys() == theirs.keys()
        for version in ours:
            pair = ours[version], theirs[version]
            assert len({(each["storage"], *sorted(each["subresources"])) for each in pair}) == 1
            declared, real = (set(field_types(each["schema"]["openAPIV3Schema"])) for each in pair)
            assert declared - real == set(), f"{plural} in {version}"
