"""The forms that a snapshot may take, and those that it may not."""
import json
import re

import pytest
import yaml

from support.objects import time_at
from support.sample import GROUP, NOW, as_list, sample, scale_ups

OBJECTS = json.loads(json.dumps(sample()))  # Unshared, so that YAML gets no anchors.
JSON = json.dumps(as_list(OBJECTS), indent=4)
YAML = yaml.safe_dump(as_list(OBJECTS))
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: p, namespace: ns}\n"
SECRET = "planted-secret-value"


def keys_reversed(value):
    if isinstance(value, dict):
        return {key: keys_reversed(value[key]) for key in reversed(value)}
    return [keys_reversed(item) for item in value] if isinstance(value, list) else value


def typed_list(item):
    body = {key: item[key] for key in item if key not in ("apiVersion", "kind")}
    return {"kind": item["kind"] + "List", "apiVersion": item["apiVersion"], "items": [body]}


def read(plimsoll, content, status=0):
    data = content if isinstance(content, bytes) else content.encode()
    (plimsoll.folder / "dump.txt").write_bytes(data)
    return plimsoll.run("reconcile", "--from=dump.txt", f"--now={time_at('1m')}", status=status)


def assert_second_pass_saw_the_same(plimsoll):
    assert plimsoll.rows("SELECT plan_run FROM runs") == [(1,), (1,)]
    assert plimsoll.rows("SELECT * FROM observation_log WHERE run_id = 2") == []


SAME = {
    "yaml": YAML,
    "yaml-documents": "---\n" + yaml.safe_dump_all(OBJECTS) + "---\n",
    "yaml-flow": yaml.safe_dump(as_list(OBJECTS), default_flow_style=True),
    "yaml-comments": "# A dump.\n" + YAML.replace("kind: Pod\n", "kind: Pod  # one\n\n"),
    "yaml-unquoted": re.sub(r"'(\d[^']*)'", r"\1", YAML),
    "yaml-windows": YAML.replace("\n", "\r\n").encode("utf-8-sig"),
    "yaml-utf-16": YAML.encode("utf-16"),
    "json-objects": "\n".join(map(json.dumps, OBJECTS)),
    "json-array": json.dumps(OBJECTS),
    "json-typed-lists": "".join(json.dumps(typed_list(item)) for item in OBJECTS),
    "json-keys-reversed": json.dumps(keys_reversed(as_list(OBJECTS))),
    "json-unquoted": re.sub(r'"(\d+)"', r"\1", JSON),
    "json-crlf": JSON.replace("\n", "\r\n"),
    "json-bom": JSON.encode("utf-8-sig"),
    "json-utf-16": JSON.encode("utf-16"),
    "exact-repeats": JSON + JSON,
    "other-kinds": JSON + '{"apiVersion": "example.com/v1", "kind": "Pod", "spec": 3}',
}

ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12))

BAD = {
    "empty": ("", "empty"),
    "only-comments": ("# nothing\n", "empty"),
    "json-cut-short": (JSON[:JSON.index("\n", 2000)], r"line \d+: .*cut short"),
    "yaml-cut-short": (YAML[:YAML.rindex("- apiVersion")], "line 1: .*cut short"),
    "json-syntax": ('{"kind": "Pod",\n"spec" 1}', "line 2: not valid JSON"),
    "yaml-syntax": (POD + "spec:\n\tpriority: 1\n", "line 5: not valid YAML"),
    "no-break-space": ("kind:\u00a0Pod\n", "a key needs a colon and an ordinary space"),
    "kubectl-table": ("NAME   READY\nweb-0  0/1\n", "line 1: "),
    "binary": (b"\x1f\x8b\x08\x00\xff\xfe", "not UTF-8"),
    "status": ('{"apiVersion": "v1", "kind": "Status"}', "line 1: .*Status"),
    "one-page": (json.dumps(as_list(OBJECTS) | {"metadata": {"continue": "x"}}), "one page"),
    "no-kind": ("apiVersion: v1\nmetadata: {name: p}\n", "line 1: .*no kind"),
    "no-name": ("apiVersion: v1\nkind: Pod\n", "line 1: .*metadata.name"),
    "no-separator": (POD + POD, "line 4: .*twice"),
    "two-that-differ": (f"{POD}---\n{POD}spec: {{priority: 1}}\n", "line 5: Pod ns/p: .*twice"),
    "wrong-type": (POD + "spec: {containers: {}}\n", "line 1: Pod ns/p: spec.containers is a map"),
    "bad-quantity": (POD + "spec: {containers: [{resources: {requests: {memory: 1GB}}}]}\n",
                     r'line 1: .*containers\[0\].resources.requests.memory is "1GB"'),
    "json-nesting": ('{"a":' * 100_000, "line 1: nested"),
    "yaml-nesting": ("a: " + "[" * 100_000, "line 1: nested"),
    "alias-bomb": (ALIAS_BOMB, r"line \d+: .*more than"),
}


@pytest.mark.parametrize("form", SAME)
def test_another_form_gives_the_same_cluster(used, form):
    assert read(used, SAME[form]).stderr == ""
    assert_second_pass_saw_the_same(used)


def test_files_and_standard_input_together_are_the_cluster(used):
    (used.folder / "one.json").write_text(json.dumps(OBJECTS[0]))
    (used.folder / "none.yaml").write_text(yaml.safe_dump(as_list([])))
    used.run("reconcile", "--from=one.json", "--from", "-", "--from=none.yaml", f"--now={NOW}",
             input=yaml.safe_dump_all(OBJECTS[1:]))
    assert_second_pass_saw_the_same(used)


def test_anchors_and_merge_keys(plimsoll):
    read(plimsoll, yaml.safe_dump(sample(workloads={"web": None})) + """
- &pod
  apiVersion: v1
  kind: Pod
  metadata: {name: one}
  spec: {containers: [&container {resources: {requests: {cpu: 1.5}}}, *container]}
  status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
- {<<: *pod, metadata: {name: two}}
""")
    assert scale_ups(plimsoll) == [(GROUP, 2)]


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_snapshot_is_named_and_changes_nothing(used, fault):
    content, cause = BAD[fault]
    before = used.dump()
    result = read(used, content, status=2)
    assert re.fullmatch(rf"plimsoll: dump.txt: .*{cause}.*\n", result.stderr)
    assert result.stdout == ""
    assert used.dump() == before


def test_a_bad_second_file_discards_the_first(used):
    before = used.dump()
    result = used.reconcile_snapshot(sample(workloads=None), "--from=-", now=NOW, input="{",
                                     status=2)
    assert "standard input" in result.stderr
    assert used.dump() == before


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
def test_secrets_reach_neither_the_file_nor_the_output(plimsoll, dump):
    notes = {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": SECRET}}
    container = {"env": [{"name": "TOKEN", "value": SECRET}], "args": [SECRET],
                 "resources": {"requests": {"cpu": "2"}}}
    workload = notes | {"spec": {"containers": [container], "initContainers": [container]}}
    holders = {kind: {"apiVersion": "v1", "kind": kind, "metadata": {"name": "keys"},
                      "data": {"priorities": SECRET}} for kind in ("Secret", "ConfigMap")}
    group = notes | {"node": notes, "template": {"spec": {
        "infrastructureRef": {"name": ""}, "providerSpec": {"value": {"userData": SECRET}}}}}
    objects = sample(groups={"a": group}, workloads={"web": workload},
                     daemonsets={"logs": workload}, objects=holders)

    results = [read(plimsoll, dump(as_list(objects))),
               read(plimsoll, dump(as_list(objects)).replace(SECRET, f'"{SECRET}\\q'), status=2),
               plimsoll.run("templates", "--output=json")]
    assert not any(SECRET in result.stdout + result.stderr for result in results)
    assert not any(SECRET.encode() in path.read_bytes()
                   for path in plimsoll.folder.glob("plimsoll.db*"))
    assert scale_ups(plimsoll) == [(GROUP, 3)]
