"""The shipped rules, run by Prometheus' own engine over series with a sample each minute."""
import re

import yaml

from support.metrics import promtool
from support.program import ROOT

ALERTS = ROOT / "tools" / "deploy" / "alerts.yaml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
GOOD = "plimsoll_last_good_pass_timestamp_seconds"
FAILED_INCREASES = 'cluster_autoscaler_failed_scale_ups_total{reason="timeout"}'


def passes(status):
    return f'plimsoll_passes_total{{mode="live",status="{status}"}}'


# Each alert: its series, a minute at which it is silent, and one at which it fires.
STORIES = {
    "PlimsollNoGoodPass": ({GOOD: "0+60x20 1200x40"}, 30, 40),
    "PlimsollMetricsAbsent": ({GOOD: "0+60x20"}, 30, 45),
    "PlimsollPassesFailing": (
        {passes("ok"): "0+5x40 200+1x60", passes("failed"): "0+1x101"}, 40, 90),
    "PlimsollShutOut": ({"plimsoll_shut_out": "1x20 0x20 1x50"}, 60, 80),
    "PlimsollDiskNearlyFull": (
        {"plimsoll_database_size_bytes": "4000000000x60",
         "plimsoll_database_free_bytes": "2000000000x30 900000000x30"}, 30, 50),
    "PlimsollDiskFillingUp": (
        {"plimsoll_database_full_in_seconds": "400000x130 200000x150"}, 240, 260),
    "PlimsollLogHeldByReader": ({"plimsoll_database_wal_bytes": "4000000x40 90000000x50"}, 60, 80),
    "PlimsollClusterUnhealthy": (
        {"cluster_autoscaler_cluster_safe_to_autoscale": "1x20 0x30"}, 30, 40),
    "PlimsollPodsUnhelpable": ({"plimsoll_unhelpable_pods": "3x10 0x10 3x30"}, 30, 50),
    "PlimsollScaleUpsFailing": ({FAILED_INCREASES: "0x70 1x10 2x20"}, 78, 90),
    "PlimsollGroupFaulty": (
        {'plimsoll_node_group_fault{reason="group-paused"}': "1x90",
         'plimsoll_node_group_fault{reason="no-template"}': "_x40 1x50"}, 50, 80),
    "PlimsollWaitTimedOut": (
        {'plimsoll_timed_out_waits{wait="removal"}': "0x20 1x60",
         'plimsoll_timed_out_waits{wait="drain"}': "0x81"}, 25, 40),
    "PlimsollWebhookNotReady": ({"plimsoll_admission_ready": "0x5 1x20 0x30"}, 30, 50),
    "PlimsollLeftPaused": ({"plimsoll_pauses": "1x730"}, 700, 725),
}


def test_promtool_accepts_the_rules():
    result = promtool("check", "rules", ALERTS)
    assert result.returncode == 0, result.stdout


def test_each_alert_is_silent_and_then_fires(tmp_path):
    assert [rule["alert"] for rule in RULES] == list(STORIES)
    tests = [{
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [
            {"expr": f'count(ALERTS{{alertname="{alert}",alertstate="firing"}}) or vector(0)',
             "eval_time": f"{minute}m", "exp_samples": [{"labels": "{}", "value": firing}]}
            for firing, minute in enumerate(minutes)],
    } for alert, (series, *minutes) in STORIES.items()]
    path = tmp_path / "tests.yaml"
    path.write_text(yaml.safe_dump({"rule_files": [str(ALERTS)], "tests": tests}))
    result = promtool("test", "rules", path)
    assert result.returncode == 0, result.stdout


def test_rules_and_manual_agree_with_the_table_of_metrics():
    table = re.findall(r'^\{(\w+), "(\w+)"', (ROOT / "src/telemetry/metrics.def").read_text(),
                       re.MULTILINE)
    prefixes = {"UPSTREAM": "cluster_autoscaler_", "OWN": "plimsoll_"}
    used = {name for rule in RULES
            for name in re.findall(r"(?:plimsoll|cluster_autoscaler)_\w+", rule["expr"])}
    used.remove("plimsoll_admission_ready")  # The webhook serves it, on its own port.
    assert used <= {prefixes[owner] + name for owner, name in table}
    manual = (ROOT / "docs/guide/monitor.md").read_text()
    assert [name for name in [*(name for _, name in table), *STORIES]
            if f"`{name}`" not in manual] == []
