"""Past each limit of docs/internals/performance.md comes a clear refusal, under a cap on memory.

Input that is streamed has no end here, so only a refusal can end the test. Nothing is timed.
"""
import json
import os
import resource
import subprocess
from contextlib import suppress
from itertools import chain, count, repeat

import pytest

from support.live import write_kubeconfig
from support.objects import gce
from support.program import RELEASE, Plimsoll
from support.sample import NOW, sample
from support.server_http import Reply
from support.server_mock import MockApiServer

MIB = 1 << 20
MEMORY_CAP = 768 * MIB
CPU_CAP_SECONDS = 60  # ends a run that would never end

IS_LONG_FORM = os.environ.get("PLIMSOLL_LIMITS") == "full"

UNUSED = "apiVersion: v1, kind: Secret"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))


def run_capped(folder, *words, pieces=(), status=2):
    """Feeds it the pieces for as long as it reads, and returns its standard error."""
    with Plimsoll(folder, RELEASE).start(*words, stdin=subprocess.PIPE, preexec_fn=cap) as process:
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.writelines(pieces)
        message = process.stderr.read()
        _, ending, usage = os.wait4(process.pid, 0)
    print(f"{usage.ru_utime + usage.ru_stime:5.2f} s, {usage.ru_maxrss >> 10:4} MiB: {message}")
    assert os.waitstatus_to_exitcode(ending) == status, message
    return message


def endless(start, piece):
    return chain([start], repeat(piece * (1 + 65536 // len(piece))))


def numbered(start, piece):
    return chain([start], (piece.replace("@", str(number)) for number in count()))


def list_of(item, length):
    return f"[{','.join([item] * length)}]"


def doubling(first, level):
    levels = (f"a{n + 1}: &a{n + 1} {level.replace('@', f'*a{n}')}\n" for n in count())
    return chain([f"a0: &a0 {first}\n"], levels)


def shared_by_all(value):
    return endless(f"- {{{UNUSED}, a: &a {value}}}\n", f"- {{{UNUSED}, a: *a}}\n")


STREAMS = {
    "json-text": (endless('{"a": "', "x"), "larger than 16 MiB"),
    "json-unread-text": (endless('{"apiVersion": "v1", "kind": "Pod", "a": "', "x"), "16 MiB"),
    "json-number": (endless('{"a": ', "1"), "larger than 16 MiB"),
    "json-comment": (endless('{"a": /*', "x"), "larger than 16 MiB"),
    "json-spaces": (endless("[]", " "), "larger than 16 MiB"),
    "json-values": (endless('{"a": [', "{},"), "more than 1000000 values"),
    "json-nesting": (endless('{"a":', "["), "nested more than 100 deep"),
    "json-unread-nesting": (endless('{"apiVersion": "v1", "kind": "Pod", "a":', "["), "nested"),
    "json-many-lists": (numbered("{", '"items": [], "@": 1,'), "appears twice"),
    "yaml-text": (endless("a: ", "x"), "larger than 16 MiB"),
    "yaml-comments": (endless("", "# x\n"), "larger than 16 MiB"),
    "yaml-values": (endless("a: [", "1,"), "more than 1000000 values"),
    "yaml-flow-nesting": (endless("a: ", "["), "nested more than 100 deep"),
    "yaml-block-nesting": (endless("a:\n", "- "), "nested more than 100 deep"),
    "yaml-directives": (numbered("", "%TAG !@! x\n"), "more than 100 directives"),
    "alias-nesting": (doubling("x", "[@]"), "nested more than 100 deep"),
    "alias-doubling": (doubling("x", "[@, @]"), "more than 1000000 values"),
    "alias-doubling-text": (doubling("x" * 1000, "[@, @]"), "larger than 16 MiB"),
    "alias-merging": (doubling("{a: 1}", "{<<: [@, @]}"), "more than 1000000 values"),
    "alias-values": (shared_by_all(list_of("~", 100_000)), "aliases add more than 20000000 values"),
    "alias-text": (shared_by_all("x" * MIB), "aliases add more than 1024 MiB"),
    "anchor-values": (numbered("", f"- &a@ {{{UNUSED}, a: {list_of('~', 1000)}}}\n"),
                      "anchors hold more than 1000000 values"),
    "anchor-text": (numbered("", f"- &a@ {{{UNUSED}, a: {'x' * MIB}}}\n"),
                    "anchors hold more than 64 MiB"),
    "items-of-no-kind": (endless('{"items": [', f'{{"a": "{"x" * MIB}"}},'),
                         "more than 256 MiB of items have no kind"),
    "alias-maps": (shared_by_all(list_of("{a: b}", 100_000)), "aliases add more than"),
    "anchor-each": (numbered("", f"- {{{UNUSED}, a: &a@ {{}}}}\n"), "anchors hold more than"),
}
SLOW_STREAMS = {"items-of-no-kind", "alias-maps", "anchor-each"}


@pytest.mark.parametrize("name", [name for name in STREAMS
                                  if IS_LONG_FORM or name not in SLOW_STREAMS])
def test_a_snapshot(tmp_path, name):
    pieces, cause = STREAMS[name]
    message = run_capped(tmp_path, "reconcile", "--from=-", pieces=pieces)
    assert "standard input: line " in message and cause in message


def over_sample(folder, *flags, objects=sample(), **options):
    (folder / "cluster.json").write_text(json.dumps(objects))
    return run_capped(folder, "reconcile", "--from=cluster.json", f"--now={NOW}", *flags, **options)


@pytest.mark.parametrize("words", [
    "reconcile --kubeconfig=/dev/stdin",
    "reconcile --from=none --prices=/dev/stdin",
    "reconcile --from=none --node-autoprovisioning-enabled --machine-catalogue=/dev/stdin",
    "reconcile --from=none --cloud-provider=gce --cloud-config=/dev/stdin "
    f"--nodes=0:1:{gce.group_url('a')}",
    "admit --review=-"], ids=lambda words: words.split("--")[-1][:12])
def test_a_small_file(tmp_path, words):
    assert "larger than 4 MiB" in run_capped(tmp_path, *words.split(), pieces=endless("", "# x\n"))


def test_a_catalogue(tmp_path):
    rows = (f"t{number},a,t\n" for number in range(100_000))
    assert "up to 5000 rows" in over_sample(
        tmp_path, "--node-autoprovisioning-enabled", "--machine-catalogue=/dev/stdin",
        pieces=chain(["type,copy,template\n"], rows))


def test_a_header(tmp_path):
    assert "more than 1000 columns" in over_sample(
        tmp_path, "--prices=/dev/stdin", pieces=["type,price", ",x" * 2_000_000])


BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize("text, cause", [
    (BOMB, "more than 1000000 values"), ("1: " + "[" * MIB, "nested more than 100 deep"),
    ("1: ['(.*)*(.*)*(.*)*(.*)*\\d']", "match limit")], ids=["aliases", "nesting", "pattern"])
def test_a_priority_map_stops_no_pass(tmp_path, text, cause):
    assert cause in over_sample(tmp_path, "--expander=priority", status=0,
                                objects=sample(priorities=text, groups={"b": {}}))


@pytest.mark.parametrize("text, cause", [
    ("A: " + "x" * MIB, "larger than 512 KiB"),
    ("A: &a " + "x" * 100_000 + "\nNODE_LABELS: *a" * 50, "larger than 512 KiB"),
    ("A: " + "[" * 400_000, "nested more than 100 deep"),
    ("".join(f"A: &a{n} x\n" for n in range(30_000)), "more than 100 anchors"),
], ids=["size", "aliases", "nesting", "anchors"])
def test_a_kube_env_stops_no_pass(tmp_path, text, cause):
    objects = [gce.manager("a", 0), gce.instance_template("a", "n1-standard-4", text),
               gce.machine_type("n1-standard-4")]
    assert cause in over_sample(tmp_path, "--cloud-provider=gce",
                                f"--nodes=0:5:{gce.group_url('a')}", objects=objects, status=0)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def member(tag, content):
    return varint(tag << 3 | 2) + varint(len(content)) + content


def protobuf_pods(spec):
    return b"k8s\0" + member(1, member(2, b"PodList")) + member(2, member(2, member(2, spec)))


REPLIES = {
    "endless": (lambda: repeat(b" " * MIB), "256 MiB"),
    "nesting": (lambda: b'{"items": [{"a":' + b"[" * MIB, "nested more than 100 deep"),
    "protobuf-size": (lambda: protobuf_pods(member(10, b"x" * 17 * MIB)), "larger than 16 MiB"),
    "protobuf-values": (lambda: protobuf_pods(member(2, b"") * 2 * MIB), "1000000 values"),
}


@pytest.mark.parametrize("name", REPLIES)
def test_a_reply(tmp_path, name):
    make_body, cause = REPLIES[name]
    with MockApiServer(None, "token") as server:
        server.on("GET", "/pods", lambda _: Reply(200, make_body()))
        write_kubeconfig(tmp_path / "config", {"server": server.url}, {"token": "token"})
        message = run_capped(tmp_path, "reconcile", "--dry-run", "--kubeconfig=config", status=1)
    assert "list pods" in message and cause in message
