"""No memory is lowered, or said to be freed, below the last week's peak plus the margin."""
import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

from rightsize.conftest import RightSizer
from rightsize.test_collect import RANGE, form, warn
from support.program import ROOT
from support.server_http import Reply
from support.server_prometheus import GIB, MIB, Metrics, Prometheus, PrometheusProxy
from support.server_webhook import container, pod_of, sizes

DAY = 1440  # minutes
LOW, HIGH = 512 * MIB, 2560 * MIB
USUAL, FLOOR = int(1.2 * LOW), 3 * GIB


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    metrics = Metrics(minutes=600)

    def workload(name, memory, request, high_days_ago=None, **times):
        labels = metrics.deployment(name, lambda age: 3 if age < 60 else 0.5, memory, **times)
        if request:
            metrics.gauge("kube_pod_container_resource_requests", labels | {"resource": "memory"},
                          request, **times)
        if high_days_ago:
            until = int(high_days_ago * DAY)
            metrics.container(f"{name}-66bb77cc8-x2v4b", memory=HIGH, since=until + 5, until=until)

    def risen(age):
        return HIGH if age < 60 else LOW
    workload("risen", risen, 4 * GIB)
    workload("tight", risen, 2 * GIB)
    workload("undeclared", risen, None)
    # One scrape, and not the last of its minute.
    workload("spike", lambda age: HIGH if age == 30.5 else LOW, 4 * GIB)
    workload("weekly", LOW, 4 * GIB, 6.9)
    workload("calmed", LOW, 4 * GIB, 15)
    workload("monthly", LOW, 4 * GIB, 17, since=16 * DAY + 100, until=16 * DAY)
    with Prometheus(tmp_path_factory.mktemp("peaks"), metrics) as started:
        yield started


@pytest.fixture(scope="module")
def first(tmp_path_factory, server):
    plimsoll = RightSizer(tmp_path_factory.mktemp("collected"))
    plimsoll.collect(server, "--max-data-age=20d")
    return plimsoll


@pytest.fixture
def peaks(plimsoll, first):
    shutil.copytree(first.folder, plimsoll.folder, dirs_exist_ok=True)
    return plimsoll


def memory_of(plimsoll, workload, *flags):
    return plimsoll.recommended(*flags)["shop", f"Deployment/{workload}", "app", "memory"]


@pytest.mark.parametrize("workload, recommended, freed", [
    ("risen", FLOOR, GIB), ("spike", FLOOR, GIB), ("weekly", FLOOR, GIB), ("tight", 2 * GIB, 0),
    ("undeclared", FLOOR, None), ("monthly", FLOOR, 0), ("calmed", USUAL, 4 * GIB - USUAL)])
def test_the_command_and_the_view(first, workload, recommended, freed):
    row = memory_of(first, workload)
    assert (row["usage"], row["recommended"], row["freed"]) == (LOW, recommended, freed)
    assert first.rows("SELECT recommended, freed FROM recommendations WHERE resource = 'memory' "
                      "AND workload = ?", row["workload"]) == [(recommended, freed)]


def test_the_floor_has_the_margin_of_the_flags_and_no_percentile_undercuts_it(first):
    row = memory_of(first, "risen", "--percentile=1", "--recommendation-buffer-percent=50")
    assert (row["recommended"], row["freed"]) == (3840 * MIB, 256 * MIB)


def test_the_totals_of_the_command_and_the_page(peaks):
    assert "and 6.4 GiB. Higher" in peaks.run("recommend").stdout
    peaks.run("report", "--out=page.html")
    assert "Memory to be freed</dt><dd><b>6.4 GiB" in (peaks.folder / "page.html").read_text()


@pytest.mark.parametrize("workload, declared, flags, expected", [
    ("risen", ("4Gi", "8Gi"), ["--authoritative-memory"], ("3Gi", "3Gi")),
    ("risen", ("4Gi", "8Gi"), ["--authoritative-memory-request"], ("3Gi", "8Gi")),
    ("risen", ("1Gi", "2Gi"), ["--authoritative-memory", "--authoritative-memory-request"],
     ("1Gi", "2Gi")),
    ("risen", ("4Gi", "8Gi"), ["--cap-declared-requests", "--memory-cap=1Gi"], ("3Gi", "8Gi")),
    ("risen", ("1Mi", None), [], (str(USUAL), None)),
    ("calmed", ("4Gi", "8Gi"), ["--authoritative-memory"], (str(USUAL),) * 2),
])
def test_admission(peaks, workload, declared, flags, expected):
    assert sizes(peaks.admit(pod_of(workload, container(memory=declared)), *flags),
                 "memory") == expected


def test_a_decrease_that_the_floor_stops_is_recorded_and_cpu_has_no_floor(peaks):
    pod = peaks.admit(pod_of("risen", container(cpu=(1, 8), memory=("1Gi", "2Gi"))),
                      "--authoritative-memory", "--authoritative-cpu")
    assert peaks.steps("memory") == [(4, "limit", 2 * GIB, USUAL, 0, "recent-peak")]
    assert sizes(pod, "cpu") == ("600m", "600m")


def test_usage_in_a_file_of_the_fifth_format_gets_its_floor(plimsoll, first):
    plimsoll.db.write_bytes(
        gzip.decompress((ROOT / "tests/offline/releases/format-5.db.gz").read_bytes()))
    with closing(sqlite3.connect(plimsoll.db)) as db, db:
        db.execute("ATTACH ? AS new", [str(first.db)])
        for table in "usage_requests", "usage_weeks", "usage_series":
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"DELETE FROM main.{table}")
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
    assert plimsoll.recommended() == first.recommended()


def test_a_collection_that_fails_still_raises_the_floor(plimsoll, server):
    plimsoll.collect(server, "--max-data-age=5h", "--ignore-latest=2h")
    assert memory_of(plimsoll, "risen")["recommended"] == USUAL
    [(start,)] = plimsoll.rows("SELECT unixepoch(starts_at) FROM usage_coverage")
    with PrometheusProxy(server) as proxy:
        proxy.on("POST", RANGE, lambda request: Reply(200, warn(proxy.forward(request).body)),
                 when=lambda request: int(form(request)["end"]) < start)
        plimsoll.collect(proxy, status=1)
    assert memory_of(plimsoll, "risen")["recommended"] == FLOOR
