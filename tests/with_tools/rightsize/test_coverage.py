"""Which times count as collected, and how long their samples are kept."""
import email.utils
import json
import sqlite3
import time
from contextlib import closing

import pytest

from record.days import downgrade
from rightsize.test_collect import RANGE, assert_counted_once, bins, form
from support.server_http import Reply
from support.server_prometheus import GIB, Metrics, Prometheus, PrometheusProxy

HOUR, DAY = 3600, 86400
NO_STORE = ["No StoreAPIs matched for this query"]


def no_store(proxy, when=lambda asked: True, path=""):
    proxy.on("POST", path, Reply(200, {"status": "success", "data": {"result": []},
                                       "warnings": NO_STORE}),
             when=lambda request: when(form(request)))


def ends_before(hours):
    return lambda asked: int(asked.get("end", 1 << 40)) < time.time() - hours * HOUR


def test_a_range_older_than_any_store_of_thanos_is_no_failure(plimsoll, proxy):
    no_store(proxy, ends_before(12))
    assert plimsoll.collect(proxy, "--max-data-age=48h").stderr == ""
    assert any(ends_before(12)(form(request)) for request in proxy.seen("POST", RANGE))
    assert_counted_once(plimsoll)


@pytest.mark.parametrize("when", [
    lambda asked: True,
    lambda asked: "working_set" in asked["query"],
    lambda asked: "kube_pod_owner" in asked["query"]], ids=["all", "memory", "owners"])
def test_times_that_thanos_had_no_store_for_are_asked_for_again(plimsoll, proxy, when):
    plimsoll.collect(proxy, "--ignore-latest=9h")
    no_store(proxy, when)
    assert "Thanos has no store" in plimsoll.collect(proxy, status=1).stderr
    proxy.forget_rules()
    plimsoll.collect(proxy)
    assert_counted_once(plimsoll)


def test_a_store_of_older_times_that_comes_back_is_read(plimsoll, proxy):
    no_store(proxy, lambda asked: int(asked.get("start", 1 << 40)) < time.time() - 9.5 * HOUR)
    plimsoll.collect(proxy)
    assert dict(bins(plimsoll)).get(8 * GIB, 0) < 401
    proxy.forget_rules()
    plimsoll.collect(proxy)
    assert_counted_once(plimsoll)


@pytest.mark.parametrize("newest, oldest", [(0, 6), (4, 6)])
def test_a_store_that_is_silently_left_out_is_read_once_it_is_back(plimsoll, proxy, newest,
                                                                   oldest):
    def without_those_hours(request):
        reply, now = json.loads(proxy.forward(request).body), started
        for series in reply["data"]["result"]:
            series["values"] = [sample for sample in series["values"]
                                if not now - oldest * HOUR < sample[0] < now - newest * HOUR]
        return Reply(200, reply)
    started = time.time()
    proxy.on("POST", RANGE, without_those_hours)
    plimsoll.collect(proxy)
    assert dict(bins(plimsoll))[8 * GIB] < 401
    proxy.forget_rules()
    plimsoll.collect(proxy)
    assert_counted_once(plimsoll)


def silence(proxy, metric, hours):
    """Leaves a metric's samples out of the replies, but for those of the latest hours."""
    def answer(request):
        reply = json.loads(proxy.forward(request).body)
        for series in reply["data"]["result"]:
            series["values"] = [sample for sample in series["values"] if sample[0] > since]
        return Reply(200, reply)
    since = time.time() - hours * HOUR
    proxy.on("POST", RANGE, answer, when=lambda request: metric in form(request)["query"])


def web_samples(plimsoll):
    return dict(plimsoll.rows("SELECT resource, samples FROM recommendations "
                              "WHERE (namespace, workload) = ('shop', 'Deployment/web')"))


@pytest.mark.parametrize("metric, hours", [
    ("working_set", -1), ("working_set", 0.5), ("cpu_usage", -1), ("cpu_usage", 0.5)])
def test_a_resource_that_was_missing_is_asked_for_again(plimsoll, proxy, metric, hours):
    silence(proxy, metric, hours)
    plimsoll.collect(proxy)
    plimsoll.collect(proxy)
    partial = web_samples(plimsoll)
    proxy.forget_rules()
    with closing(sqlite3.connect(plimsoll.db)) as db, db:
        db.execute("DELETE FROM usage_sweeps")  # The oldest hours have only memory, so were empty.
    plimsoll.collect(proxy)
    plimsoll.collect(proxy)
    assert_counted_once(plimsoll)
    whole = web_samples(plimsoll)
    missing, other = ("memory", "cpu") if metric == "working_set" else ("cpu", "memory")
    assert partial.get(missing, 0) + 40 < whole[missing]
    # Give or take the minutes that began meanwhile, and that a slope needs.
    assert whole[missing] == pytest.approx(whole[other], abs=8)
    assert whole[other] == pytest.approx(partial[other], abs=4)


def test_old_times_of_a_server_with_one_resource_are_asked_for_once_a_day(plimsoll,
                                                                          tmp_path_factory):
    metrics = Metrics()
    metrics.deployment("old", memory=GIB, since=3 * 1440, until=3 * 1440 - 30)

    def asks_for_old_cpu():
        proxy.requests.clear()
        plimsoll.collect(proxy, "--max-data-age=4d")
        return any(ends_before(48)(form(request)) and "cpu_usage" in form(request)["query"]
                   for request in proxy.seen("POST", RANGE))
    with Prometheus(tmp_path_factory.mktemp("one"), metrics) as server:
        with PrometheusProxy(server) as proxy:
            assert [asks_for_old_cpu() for _ in range(3)] == [True, True, False]
            with closing(sqlite3.connect(plimsoll.db)) as db, db:
                db.execute("UPDATE usage_holes SET asked_at = asked_at - ?", [DAY + 1])
            assert [asks_for_old_cpu(), asks_for_old_cpu()] == [True, False]
    assert plimsoll.rows("SELECT resource FROM recommendations") == [("memory",)]


def test_times_before_the_first_sample_are_asked_for_once_a_day(plimsoll, proxy):
    def asks_for_them():
        proxy.requests.clear()
        plimsoll.collect(proxy, "--max-data-age=3d")
        return any(ends_before(12)(form(request)) for request in proxy.seen("POST", RANGE))
    assert [asks_for_them(), asks_for_them()] == [True, False]
    with closing(sqlite3.connect(plimsoll.db)) as db, db:
        db.execute("UPDATE usage_sweeps SET swept_at = swept_at - ?", [DAY + 1])
    assert [asks_for_them(), asks_for_them()] == [True, False]


def test_missed_scrapes_do_not_break_the_coverage_up(plimsoll, tmp_path_factory):
    metrics = Metrics()
    metrics.deployment("web", memory=lambda age: GIB if age % 4 == 0 else None)
    with Prometheus(tmp_path_factory.mktemp("slow"), metrics) as server:
        plimsoll.collect(server)
        plimsoll.collect(server)  # In case a week began between two scrapes.
    assert len(plimsoll.rows("SELECT * FROM usage_coverage")) == 1


def test_an_upgrade_drops_coverage_that_reaches_past_the_last_sample(plimsoll, prometheus):
    plimsoll.collect(prometheus, "--ignore-latest=5h")
    with closing(sqlite3.connect(plimsoll.db)) as db, db:
        db.execute("UPDATE usage_ranges SET ends_at = ends_at + ?", [30 * DAY])
    downgrade(plimsoll.db)
    plimsoll.collect(prometheus)
    assert_counted_once(plimsoll)


def test_a_clock_that_prometheus_disagrees_with_drops_nothing(collected, proxy):
    before = bins(collected)
    date = email.utils.formatdate(time.time() - 11 * HOUR, usegmt=True)
    proxy.on("POST", "", lambda request: Reply(200, proxy.forward(request).body, {"Date": date}))
    result = collected.collect(proxy, "--max-data-age=2h", "--source=second")
    assert "no old usage is dropped" in result.stderr and bins(collected)[1] == before[1]


def test_the_file_remembers_how_long_usage_is_kept(plimsoll, tmp_path_factory):
    metrics = Metrics()
    metrics.deployment("old", memory=GIB, since=120 * 1440, until=120 * 1440 - 30)
    metrics.deployment("new", memory=GIB)

    def workloads(*flags):
        plimsoll.run("collect", f"--prometheus-url={server.url}", *flags)
        rows = plimsoll.rows("SELECT DISTINCT workload FROM recommendations ORDER BY 1")
        return [name for (name,) in rows]
    with Prometheus(tmp_path_factory.mktemp("old"), metrics) as server:
        assert workloads("--max-data-age=130d") == ["Deployment/new", "Deployment/old"]
        assert workloads() == workloads("--workload-label=app") == [
            "Deployment/new", "Deployment/old"]
        assert workloads("--max-data-age=1d") == workloads() == ["Deployment/new"]
        assert "which is 24h" in plimsoll.run(
            "collect", f"--prometheus-url={server.url}", "--ignore-latest=2d", status=2).stderr
