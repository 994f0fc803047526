"""Each kind of file in each form that an editor, a tool or PowerShell gives it."""
import csv
import io
import json
import re

import pytest
import yaml

from support.live import write_kubeconfig
from support.program import RELEASE, Plimsoll
from support.sample import NOW, as_list, sample
from support.server_mock import MockApiServer

PRIORITIES = {10: [".*"], 50: [".*/a$", "007", "2"]}
PRICES = [{"type": "m5.large", "price": "0.096", "spot_price": "0.035"},
          {"type": "12", "price": "2", "spot_price": "0.035"}]
CATALOGUE = [{"type": "big", "copy": "a", "template": "a", "cpu": "16", "memory": "64Gi"},
             {"type": "1.10", "copy": "a", "template": "a", "cpu": "0.5", "memory": "2e9"}]
INFRASTRUCTURE = {"a": {"infrastructure": {"capacity": {"cpu": "4", "memory": "16Gi"}}}}


class Unanchored(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


class OneLineTexts(Unanchored):
    def choose_scalar_style(self):
        return '"' if "\n" in self.event.value else super().choose_scalar_style()


class Anchored(yaml.SafeDumper):
    """Whatever comes a second time is an alias."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.nodes = {}

    def represent_data(self, data):
        if repr(data) not in self.nodes:
            self.nodes[repr(data)] = super().represent_data(data)
        return self.nodes[repr(data)]

    def represent_mapping(self, tag, mapping, flow_style=None):
        """A key stays as it is."""
        return yaml.MappingNode(tag, [(yaml.ScalarNode("tag:yaml.org,2002:str", str(key)),
                                       self.represent_data(value))
                                      for key, value in mapping.items()])


def as_yaml(content, dumper=Unanchored, **options):
    return yaml.dump(content, Dumper=dumper, sort_keys=False, **options)


def as_json(content):
    return json.dumps(content, indent="\t")


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def reordered(value):
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return [reordered(item) for item in value] if isinstance(value, list) else value


def crlf(text):
    return text.replace("\n", "\r\n")


def unquoted(text):
    return re.sub(r"""(['"])(\d[\d.e]*)\1""", r"\2", text)


def commented(content):
    return "# ours\n" + as_yaml(content, OneLineTexts, width=9999).replace(
        "\n", "  # it's: {so}\n\n# next\n")


def merged(content):
    """The first map, or the first item of a List, takes all of its keys from another."""
    if isinstance(content, dict) and "items" in content:
        return f"apiVersion: v1\nkind: List\nitems:\n{merged(content['items'])}"
    if isinstance(content, list):
        return f"- <<: {json.dumps(content[0])}\n{as_yaml(content[1:])}"
    return f"<<: {json.dumps(content)}\n"


FORMS = {
    "crlf": lambda content: crlf(as_yaml(content)),
    "mark": lambda content: "\ufeff" + as_yaml(content),
    "comments": commented,
    "empty-documents": lambda content: f"---\n# none\n---\n{as_yaml(content)}...\n---\n",
    "anchors": lambda content: as_yaml(content, Anchored),
    "merge-key": merged,
    "key-order": lambda content: as_yaml(reordered(content)),
    "unquoted": lambda content: unquoted(as_yaml(content)),
    "flow": lambda content: as_yaml(content, default_flow_style=True),
    "utf-16": lambda content: crlf(as_yaml(content)).encode("utf-16"),
    "utf-16-big-endian": lambda content: ("\ufeff" + as_yaml(content)).encode("utf-16-be"),
    "json": as_json,
    "json-crlf": lambda content: crlf(as_json(content)),
    "json-mark": lambda content: "\ufeff" + as_json(content),
    "json-comments": lambda content: "// ours\n" + as_json(content).replace("\n", " /* so */\n"),
    "json-key-order": lambda content: as_json(reordered(content)),
    "json-utf-16": lambda content: crlf(as_json(content)).encode("utf-16"),
}

CSV_FORMS = {
    "csv": as_csv,
    "csv-crlf": lambda rows: crlf(as_csv(rows)),
    "csv-mark": lambda rows: "\ufeff" + as_csv(rows),
    "csv-comments": lambda rows: "# ours\n" + as_csv(rows).replace("\n", "\n\n# next\n"),
    "csv-key-order": lambda rows: as_csv(reordered(rows)),
    "csv-unquoted": lambda rows: as_csv(rows).replace('"', ""),
    "csv-powershell": lambda rows: crlf(f"#TYPE System.Object\n{as_csv(rows)}"),
}


def save(plimsoll, name, content):
    (plimsoll.folder / name).write_bytes(
        content if isinstance(content, bytes) else content.encode())


def cluster_with(priorities):
    return sample(groups=INFRASTRUCTURE, priorities=priorities)


OBJECTS = cluster_with(as_yaml(PRIORITIES))
CLEAN = {"snapshot": as_yaml(as_list(OBJECTS)), "prices": as_yaml(PRICES),
         "catalogue": as_yaml(CATALOGUE)}


def reconcile(plimsoll, ending="", status=0, **files):
    """One pass over these files and, for the other kinds, clean ones. Returns what it warns of."""
    names = {kind: kind + (ending if kind in files else "") for kind in CLEAN}
    for kind, content in (CLEAN | files).items():
        save(plimsoll, names[kind], content)
    return plimsoll.run("reconcile", f"--from={names['snapshot']}", f"--prices={names['prices']}",
                        f"--machine-catalogue={names['catalogue']}", "--expander=priority",
                        "--node-autoprovisioning-enabled", f"--now={NOW}", status=status).stderr


def observed(plimsoll):
    """The rules of a priority map are kept as they were written, and their order means nothing."""
    return plimsoll.rows("""
        SELECT role, name, metadata, coalesce(value, spec), status
        FROM objects LEFT JOIN json_each(iif(role = 'priorities', spec, NULL), '$.rules')
        ORDER BY 1, 2, 4""")


@pytest.fixture
def plimsoll(tmp_path):
    return Plimsoll(tmp_path, RELEASE)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    plimsoll = Plimsoll(tmp_path_factory.mktemp("clean"), RELEASE)
    assert reconcile(plimsoll) == ""
    for sign_of_a_file in "web-0", '"007"', "0.096", "plimsoll-1-10-":
        assert sign_of_a_file in str(observed(plimsoll))
    return observed(plimsoll)


@pytest.mark.parametrize("form", FORMS)
def test_another_form_gives_the_same_record(plimsoll, clean, form):
    write = FORMS[form]
    # A priority map is text within a ConfigMap, and so has no encoding of its own.
    objects = OBJECTS if "utf-16" in form else cluster_with(write(PRIORITIES))
    assert reconcile(plimsoll, snapshot=write(as_list(objects)), prices=write(PRICES),
                     catalogue=write(CATALOGUE)) == ""
    assert observed(plimsoll) == clean


@pytest.mark.parametrize("form", CSV_FORMS)
def test_csv_gives_the_same_record(plimsoll, clean, form):
    write = CSV_FORMS[form]
    assert reconcile(plimsoll, ".csv", prices=write(PRICES), catalogue=write(CATALOGUE)) == ""
    assert observed(plimsoll) == clean


@pytest.mark.parametrize("form", FORMS)
def test_another_form_of_kubeconfig_gives_the_same_access(plimsoll, form):
    with MockApiServer(None) as server:
        path = write_kubeconfig(plimsoll.folder / "config", {"server": server.url},
                                {"token": "0123", "as": "1.10", "as-groups": ["1.10", "7"]})
        save(plimsoll, "config", FORMS[form](yaml.safe_load(path.read_text())))
        # The server lets nobody in, and its first request shows all that was read.
        plimsoll.run("reconcile", "--dry-run", "--kubeconfig=config", status=1)
    first = server.requests[0]
    assert (first.token, first.headers["Impersonate-User"]) == ("0123", "1.10")
    assert first.headers.get_all("Impersonate-Group") == ["1.10", "7"]


def typed_lists(objects):
    for item in objects:
        body = {key: item[key] for key in item if key not in ("apiVersion", "kind")}
        yield {"apiVersion": item["apiVersion"], "items": [body], "kind": item["kind"] + "List"}


@pytest.mark.parametrize("text", [
    re.sub("'(True|False)'", lambda found: found[1].lower(), CLEAN["snapshot"]),
    re.sub("'(True|False)'", r"\1", CLEAN["snapshot"]),
    re.sub(r"'(\S+)T(\S+)Z'", r"\1 \2+00:00", CLEAN["snapshot"]),
    yaml.safe_dump_all(typed_lists(OBJECTS)),
    "\n".join(map(json.dumps, typed_lists(OBJECTS))),
], ids=["truth-values", "unquoted-conditions", "times", "sorted-yaml", "sorted-json"])
def test_a_snapshot_that_a_tool_has_written_again(plimsoll, clean, text):
    assert text != CLEAN["snapshot"] and reconcile(plimsoll, snapshot=text) == ""
    assert observed(plimsoll) == clean


POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n"


@pytest.mark.parametrize("text, cause", [
    (POD + "spec:\n\u00a0\u00a0priority: 1\n", "line 6: a key starts with a no-break space"),
    (POD + "spec:\n\tpriority: 1\n", "line 6 has a tab"),
    (POD + "---\n\ufeff" + POD, "line 6 has a byte-order mark"),
    ("```yaml\n" + POD, "line 1 has ```, which is Markdown"),
    ('{"kind": "Pod",\n# ours\n"a": 1}', "line 2 has #, which is YAML"),
    ('{"kind": "Pod",\n\u201ca\u201d: 1}', "line 2 has a curly quote"),
    ('\ufeff{"a": "\\ud83d\\ude00"}', "save it as UTF-8 without a byte-order mark"),
    (POD.encode("utf-16-le"), "not UTF-8 or UTF-16 text"),
], ids=["no-break", "tab", "joined", "markdown", "comment", "quote", "surrogates", "no-mark"])
def test_a_slip_is_named(plimsoll, text, cause):
    assert cause in reconcile(plimsoll, snapshot=text, status=2)


@pytest.mark.parametrize("kind, content, cause", [
    ("prices", as_csv(PRICES).encode("utf-16"), "save it as CSV in UTF-8"),
    ("catalogue", as_csv(CATALOGUE).encode("utf-16"), "save it as CSV in UTF-8"),
    ("prices", 'type,price\n"a,1\n"b",2\n', "line 3: a type runs over several lines"),
], ids=["prices-utf-16", "catalogue-utf-16", "stray-quote"])
def test_csv_that_cannot_be_read_is_named(plimsoll, kind, content, cause):
    assert cause in reconcile(plimsoll, ".csv", status=2, **{kind: content})


@pytest.mark.parametrize("text, cause", [
    ("10: [a]\n10: [b]\n", 'the key "10" appears twice'),
    ("10: [a]\n---\n20: [b]\n", "one object here"),
    ("10:\n- *.spot\n", "line 2: not valid YAML"),
    ("high: [a]\n", '"high" is not a whole number'),
])
def test_an_ambiguous_priority_map_is_named_and_stops_no_pass(plimsoll, text, cause):
    assert cause in reconcile(plimsoll, snapshot=as_json(cluster_with(text)))
