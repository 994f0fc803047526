"""Messages that other programs write into objects: what is kept of each, and that no secret is."""
import json

import pytest

from faults.planted_secrets import LeakDetector, leaky_errors, secret
from reports.peer import event
from support.objects import expand
from support.sample import NOW, as_list

FORMS = [({}, "clusterapi"), ({"api": "cluster.x-k8s.io/v1beta1"}, "clusterapi"),
         ({"api": "openshift"}, "openshift")]
PEER = "pod didn't trigger scale-up: "


def failed_machines(messages, form):
    return expand({"groups": {"a": form | {"nodes": {
        f"m{i:02}": {"failed": message, "created": "-1m"} for i, message in enumerate(messages)}}}})


def refusals(messages):
    return [event(f"web-{i:02}.refused", "NotTriggerScaleUp", message, NOW,
                  {"kind": "Pod", "namespace": "default", "name": f"web-{i:02}"})
            for i, message in enumerate(messages)]


def kept(plimsoll, objects, value):
    plimsoll.reconcile_snapshot(objects, now=NOW)
    return [text for text, in plimsoll.rows(
        f"SELECT {value} AS text FROM objects WHERE text IS NOT NULL ORDER BY name")]


@pytest.mark.parametrize("form, provider", FORMS)
def test_no_secret_in_a_message_is_stored_or_shown(plimsoll, form, provider):
    messages = [*leaky_errors("message"), f"bad request: password={secret('pair')}",
                f'Get "https://me:{secret("url")}@cloud.test/": EOF',
                f'could not fetch resource "https://me:{secret("named-url")}@cloud.test/"',
                f'no login for User "me:{secret("user")}"', f'bad parameter "{secret("value")}"',
                f"InvalidUserData.Malformed: {secret('after-a-code')}",
                f'Code="{secret("as-a-code")}"', f"no quota\n{secret('second-line')}"]
    (plimsoll.folder / "in.json").write_text(json.dumps(as_list(
        failed_machines(messages, form) + refusals(PEER + each for each in messages))))
    detector = LeakDetector(plimsoll)
    assert detector.run("reconcile", "--from=in.json", f"--now={NOW}",
                        f"--cloud-provider={provider}", "--metrics-file=out.prom") == 0
    detector.run_readers()
    assert b'"failure":"bad request: ..."' in detector.seen
    assert f"{PEER}no quota...".encode() in detector.seen


def test_a_failure_still_says_what_went_wrong(plimsoll):
    whole = [
        "error launching instance: InsufficientInstanceCapacity: We currently do not have "
        "sufficient m5.large capacity in the Availability Zone you requested (us-east-1a).",
        "Failure detected from referenced resource infrastructure.cluster.x-k8s.io/v1beta2, "
        'Kind=AWSMachine with name "a-x7": EC2 instance state "terminated" is unexpected',
        "error launching instance: googleapi: Error 403: Quota 'CPUS' exceeded.",
        "Can't find created instance."]
    late_code = ('failed to reconcile machine "a-x7": failed to create vm a-x7: StatusCode=409 -- '
                 'Original Error: Code="SkuNotAvailable" Message="The size is not available"')
    assert kept(plimsoll, failed_machines([*whole, late_code, "x7"], {}),
                "status ->> 'failure'") == [
        *whole, 'failed to reconcile machine "a-x7": failed to create vm ... [SkuNotAvailable]',
        "..."]


def test_the_schedulers_own_sentences_stay_whole(plimsoll):
    """Cluster Autoscaler repeats them, and they are cut as those on a pod are."""
    whole = [
        PEER + "1 max node group size reached, 2 Insufficient nvidia.com/gpu",
        "0/5000 nodes are available: 1 Insufficient example.com/widget, 1200 node(s) had "
        "untolerated taint {node-role.kubernetes.io/control-plane: }, 2 node(s) didn't match Pod's "
        "node affinity/selector. preemption: 0/5000 nodes are available: 3 No preemption victims "
        "found for incoming pod.",
        '0/3 nodes are available: persistentvolumeclaim "data-web-0" not found.',
        "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims. preemption: "
        "not eligible due to preemptionPolicy=Never.",
        "1 node(s) didn't satisfy plugin(s) [NodeAffinity], 2 node(s) didn't satisfy existing pods "
        "anti-affinity rules, 1 node(s) didn't match pod topology spread constraints (missing "
        "required label).",
        'running PreFilter plugin "VolumeBinding": node(s) unavailable due to one or more pvc(s) '
        "bound to non-existent pv(s)"]
    assert kept(plimsoll, refusals(whole), "spec ->> 'refusal'") == whole
