"""Raises under ResourceQuotas. `web` wants 1200m and 1.2Gi, and two of its pods have run."""
import pytest

from rightsize.test_admit import MUTATE, controller, in_shop, owned_by, hpa, see, web
from support.server_prometheus import GIB
from support.server_webhook import container, pod_of, sizes

TIGHT = {"requests.cpu": "1500m"}  # 500m for each of those two, and for one more in a rollout


def quota(hard, used=None, name="rule", **scopes):
    made = in_shop("v1", "ResourceQuota", hard=hard, **scopes)
    made["metadata"]["name"] = name
    return made | {"status": {"hard": hard, "used": used or {}}}


def cpu_request(plimsoll, *objects, pod=None, **spec):
    see(plimsoll, *objects)
    return sizes(plimsoll.admit(pod or web(cpu=("100m", None), **spec)), "cpu")[0]


@pytest.mark.parametrize("key, hard, used, cpu, memory", [
    ("requests.cpu", "3", "0", ("1", "4"), None),
    ("cpu", "10", "8500m", ("500m", "4"), None),
    ("requests.cpu", "10", "11", ("100m", "4"), None),
    ("requests.cpu", "0", "0", ("100m", "4"), None),
    ("requests.cpu", "100", "8", ("1200m", "4"), None),
    ("requests.memory", "4Gi", "1Gi", None, ("1Gi", str(2 * int(1.2 * GIB)))),
    ("memory", "3Gi", "0", None, ("1Gi", str(2 * int(1.2 * GIB)))),
    ("memory", "2.7Gi", "0", None, (str(int(0.9 * GIB)), str(2 * int(1.2 * GIB)))),
    ("limits.memory", "8Gi", "2Gi", None, (str(int(1.2 * GIB)), "2Gi")),
    ("limits.memory", "8Gi", "8Gi", None, ("1Gi", "1Gi")),
])
def test_what_is_left_of_each_resource_holds_all_replicas(collected, key, hard, used, cpu, memory):
    see(collected, quota({key: hard}, {key: used}))
    pod = collected.admit(web(cpu=("100m", 4), memory=("512Mi", "1Gi")), *[MUTATE][:bool(memory)])
    assert sizes(pod, "cpu" if cpu else "memory") == (cpu or memory)


def test_an_escalated_limit_and_the_tightest_of_several_quotas(collected):
    see(collected, quota({"limits.cpu": "100"}), quota({"limits.cpu": "10"}, name="tight"))
    pod = collected.admit(pod_of("throttled", container(cpu=(2, 4))))
    assert sizes(pod, "cpu") == ("3", "5")
    assert collected.rows("SELECT detail FROM admissions WHERE reason = 'resource-quota'") == [
        ("the ResourceQuota tight leaves each of 2 pods 5",)]


def test_a_quota_whose_status_lags_counts_as_the_lesser(collected):
    assert cpu_request(collected, quota({"cpu": "100"}) | {"status": {"hard": TIGHT}}) == "500m"


def test_overhead_counts(collected):
    assert cpu_request(collected, quota(TIGHT), overhead={"cpu": "150m"}) == "350m"


def surge(amount):
    return {"rollingUpdate": {"maxSurge": amount}}


@pytest.mark.parametrize("objects, expected", [
    ([], "1200m"),
    ([controller("Deployment", "web", replicas=8)], "600m"),
    ([controller("Deployment", "web", replicas=6, strategy=surge("100%"))], "500m"),
    ([controller("Deployment", "web", replicas=8, strategy=surge(7))], "400m"),
    ([controller("Deployment", "web", replicas=9, strategy=surge(0))], "600m"),
    ([controller("ReplicaSet", "web-7c6b5d4f9", replicas=16)], "300m"),
    ([controller("Deployment", "web", replicas=100)], "100m"),
    ([hpa("Deployment/web", maxReplicas=24, metrics=[{"type": "External"}])], "200m"),
])
def test_how_many_pods_there_may_be(collected, objects, expected):
    assert cpu_request(collected, quota({"cpu": "6"}), *objects) == expected


def test_a_job_has_as_many_as_its_parallelism(collected):
    pod = owned_by("Job/backup-29500060", web(cpu=("100m", None)))
    assert cpu_request(collected, quota({"cpu": "2"}), controller(
        "Job", "backup-29500060", parallelism=8), pod=pod) == "200m"


def selector(name, operator, *values):
    return {"scopeSelector": {"matchExpressions": [
        {"scopeName": name, "operator": operator, "values": values}]}}


HIGH = {"priorityClassName": "high"}
DEADLINE = {"activeDeadlineSeconds": 60}
REQUIRED = {"affinity": {"podAffinity": {
    "requiredDuringSchedulingIgnoredDuringExecution": [{"namespaces": ["other"]}]}}}
PREFERRED = {"affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [
    {"podAffinityTerm": {"namespaceSelector": {}}}]}}}


@pytest.mark.parametrize("scopes, inside, outside", [
    ({"scopes": ["Terminating"]}, [DEADLINE], [{}]),
    ({"scopes": ["NotTerminating"]}, [{}], [DEADLINE]),
    ({"scopes": ["NotBestEffort"]}, [{}], []),
    ({"scopes": ["BestEffort"]}, [], [{}]),
    ({"scopes": ["PriorityClass"]}, [HIGH], [{}]),
    (selector("PriorityClass", "In", "high"), [HIGH], [{}, {"priorityClassName": "low"}]),
    (selector("PriorityClass", "NotIn", "high"), [{}, {"priorityClassName": "low"}], [HIGH]),
    (selector("PriorityClass", "Exists"), [HIGH], [{}]),
    (selector("PriorityClass", "DoesNotExist"), [{}], [HIGH]),
    (selector("CrossNamespacePodAffinity", "Exists"), [REQUIRED, PREFERRED], [{}]),
    ({"scopes": ["Terminating"]} | selector("PriorityClass", "Exists"), [HIGH | DEADLINE],
     [HIGH, DEADLINE]),
])
def test_scopes(collected, scopes, inside, outside):
    see(collected, quota(TIGHT | {"limits.cpu": "100"}, **scopes))
    for spec in inside + outside:
        pod = collected.admit(web(cpu=("100m", 4), **spec), MUTATE)
        assert sizes(pod, "cpu") == (("500m", "4") if spec in inside else ("1200m", None))


def test_a_full_quota_stops_no_decrease(collected):
    see(collected, quota({"cpu": "4"}, {"cpu": "4"}))
    pod = collected.admit(web(cpu=(4, None)), "--authoritative-cpu-request")
    assert sizes(pod, "cpu") == ("1200m", None)
