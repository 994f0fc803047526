"""With --logging-format=json, every line on standard error is one object."""
import json
from datetime import datetime, timezone

import pytest

from support.live import write_kubeconfig
from support.sample import NOW, sample

JSON = "--logging-format=json"


def entries(result):
    lines = [json.loads(line) for line in result.stderr.split("\n")[:-1]]
    for line in lines:
        assert list(line) == ["time", "level", "message"]
        assert datetime.fromisoformat(line["time"]).tzinfo == timezone.utc
    return [(line["level"], line["message"]) for line in lines]


@pytest.mark.parametrize("words, cause", [
    (["reconcile", "--expander=cheapest", JSON], "cheapest"),
    (["reconcile", "--no-such-flag", "--logging_format", "json"], "--no-such-flag"),
    (["reconcile", "--logging-format=text", JSON, "--estimator=basic"], "is refused"),
    (["reconsile", JSON], "reconsile"),
    ([JSON, "--v"], "needs a value"),
    (["status", JSON, 'a"b\\c\nd\x1b'], 'a"b\\c\nd\x1b'),
    (["status", JSON, "caf\udce9"], "caf?"),
])
def test_an_error_is_one_object(plimsoll, words, cause):
    [(level, message)] = entries(plimsoll.run(*words, status=2))
    assert level == "error" and cause in message


def test_a_warning_is_an_object_and_the_output_is_as_it_was(plimsoll):
    result = plimsoll.reconcile_snapshot(sample(), JSON, "--v=4", now=NOW)
    [(level, message)] = entries(result)
    assert level == "warning" and message.endswith("--v")
    assert result.stdout.startswith("Run 1 (dry-run)")


def test_what_a_credential_plugin_says_is_an_object_too(plimsoll):
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh",
              "args": ["-c", "echo log in >&2; echo again >&2; exit 3"]}
    path = write_kubeconfig(plimsoll.folder / "kubeconfig", {"server": "https://127.0.0.1:9"},
                            {"exec": plugin})
    *_, said, failure = entries(plimsoll.run("reconcile", f"--kubeconfig={path}", JSON, status=1))
    assert said == ("warning", "exec plugin sh: log in\nagain")
    assert failure[0] == "error" and "status 3" in failure[1]


def test_an_unknown_format_is_refused_in_text(plimsoll):
    assert plimsoll.run("status", JSON, "--logging-format=xml", status=2).stderr == (
        'plimsoll: --logging-format: "xml" is not text or json\n')
