"""The GCE provider, between a real API server and a fake of Compute Engine."""
import json
import threading
from collections import Counter

import pytest

from support import live
from support.gce_fake import NEVER, TOKEN_BODY, ZONES, FakeGce, refusal
from support.gce_fleet import GceFleet
from support.live_fleet import HARD_TAINT
from support.live_objects import pod, priorities
from support.loop import Loop
from support.objects import gce
from support.program import RELEASE
from support.server import wait_for
from support.server_http import HANG_UP, Reply

STOCK_OUT = "ZONE_RESOURCE_POOL_EXHAUSTED: The zone does not have enough resources."
OVER_QUOTA = "QUOTA_EXCEEDED: Quota 'CPUS' exceeded. Limit: 24.0 in region us-central1."
NO_WAIT, NO_PATIENCE = "--gce-operation-wait=0s", "--max-node-provision-time=0s"
NO_REFRESH = "--relist-interval=876000h"
# A wait that is too long to sit out, so that the call is not tried again.
GIVE_UP = {"Retry-After": "600"}
OUTAGE = Reply(503, b"", GIVE_UP)


@pytest.fixture
def cloud():
    with FakeGce() as started:
        yield started


@pytest.fixture
def fleet(plane, plimsoll, cloud):
    yield GceFleet(plane, plimsoll, cloud)
    live.clear_groups(plane)


@pytest.fixture
def cleared(fleet):
    """For a test that makes pods of its own."""
    yield fleet
    live.clear_everything(fleet.plane)


class TestReading:
    def test_discovery_covers_the_zone_or_the_region_through_every_page(self, fleet, cloud):
        cloud.page_size = 2
        for name in "pool-a", "other", "pool-b":
            fleet.add_mig(name)
        fleet.add_mig("pool-c", *(f"pool-c-{n}" for n in range(3)))
        fleet.add_mig("pool-far", zone=ZONES[1])
        fleet.reconcile("--dry-run")
        assert fleet.targets() == {"pool-a": 0, "pool-b": 0, "pool-c": 3}
        assert fleet.plimsoll.rows("SELECT sum(ready) FROM group_health") == [(3,)]

        del cloud.migs["pool-a"]
        assert fleet.reconcile("--dry-run", "--regional").stderr == ""
        assert fleet.targets().keys() == {"pool-b", "pool-c", "pool-far"}
        assert fleet.outcomes() and cloud.writes() == []

    def test_calls_do_not_grow_with_instances(self, fleet, cloud):
        fleet.plimsoll.program = RELEASE
        migs = [cloud.add_mig(f"pool-{n}", machine_type="n1-standard-4") for n in range(200)]
        steady = {"instanceGroupManagers.list": 1,
                  "instanceGroupManagers.listManagedInstances": 200}
        fleet.reconcile(NO_REFRESH)
        assert Counter(cloud.calls) == steady | {"instanceTemplates.get": 200,
                                                 "machineTypes.get": 1}

        for count in 1, 9:
            for mig in migs:
                for n in range(mig.size, count):
                    mig.add(f"{mig.resource['name']}-{n}")
            del cloud.calls[:], cloud.requests[:]
            fleet.reconcile(NO_REFRESH)
            assert Counter(cloud.calls) == steady
            assert len(cloud.requests) == 201 + 3, "and a token, the project and the zone"
        assert fleet.plimsoll.rows("SELECT count(*) FROM instances") == [(1800,)]

    def test_an_unchanged_pass_records_no_change_and_no_secret_is_kept(self, fleet, cloud):
        secret = "c2VjcmV0LWtleQ"
        fleet.add_mig("pool-a", "pool-a-1", machine_type="n2-standard-2", kube_env=(
            f"KUBELET_KEY: {secret}\nKUBELET_TEST_ARGS: --token={secret} --kube-reserved=cpu=1m\n"
            f"AUTOSCALER_ENV_VARS: token={secret};node_labels=a=b"))
        cloud.migs["pool-a"].resource["description"] = secret
        fleet.add_mig("pool-b", kube_env=f"AUTOSCALER_ENV_VARS: {secret}")
        fleet.add_mig("pool-c", kube_env=f"{secret}: 1\n{secret}: '{secret}")
        fleet.add_mig("pool-d")
        cloud.on("GET", "/pool-d", Reply(200, f'{{"properties": {secret}'.encode()))
        flags = "--scale-down-enabled=false", "--relist-interval=0"
        first = fleet.reconcile(*flags)
        before = fleet.plimsoll.dump()
        fleet.reconcile(*flags)
        after = fleet.plimsoll.dump()
        for log in "object", "observation", "finding", "finding_end", "decision", "action":
            assert after[f"{log}_log"] == before[f"{log}_log"]
        assert fleet.faults() == {"pool-c": "invalid-template", "pool-d": "invalid-template"}
        kept = b"".join(path.read_bytes() for path in fleet.plimsoll.folder.glob("plimsoll.db*"))
        assert b"cpu=1m" in kept
        for word in secret, *cloud.tokens:
            assert word.encode() not in kept and word not in first.stdout + first.stderr

    def test_a_template_is_fetched_again_for_a_new_group_and_outlasts_an_outage(self, fleet, cloud):
        group = gce.group_url("pool-a")
        fleet.add_mig("pool-a")
        fleet.reconcile(NO_REFRESH)
        fleet.add_mig("pool-a", machine_type="custom-8-8192").resource["id"] = "2"
        fleet.reconcile(NO_REFRESH)
        assert fleet.template(group, "cpu") == (8000, "machine-type")
        cloud.on("GET", "/instanceTemplates/pool-a", OUTAGE)
        fleet.reconcile("--relist-interval=0")
        assert (fleet.template(group, "cpu"), fleet.faults()) == ((8000, "machine-type"), {})
        cloud.migs["pool-a"].resource["instanceTemplate"] = (
            f"{gce.BASE}/regions/us-central1/instanceTemplates/next")
        cloud.templates["next"] = gce.instance_template("next", "n2-standard-2", "")
        fleet.reconcile(NO_REFRESH)
        assert fleet.template(group, "cpu") == (2000, "machine-type")

    def test_a_template_that_no_group_uses_may_be_replaced(self, fleet, cloud):
        (fleet.plimsoll.folder / "types.csv").write_text(f"type,template,zone\nt,t,{gce.ZONE}\n")
        for cpus in 2, 4:
            cloud.templates["t"] = gce.instance_template("t", f"custom-{cpus}-8192", "")
            fleet.reconcile(NO_REFRESH, "--node-autoprovisioning-enabled",
                            "--machine-catalogue=types.csv")
        assert fleet.plimsoll.rows(
            "SELECT value FROM template_sources WHERE field = 'cpu' ORDER BY first_run") == [
                (2000,), (4000,)]

    def test_brief_trouble_is_retried_and_a_rejected_token_is_replaced(self, fleet, cloud):
        def expire_tokens(request):
            cloud.tokens.clear()
            return cloud.usual_answer(request)
        fleet.add_mig("pool-a")
        cloud.on("GET", "/instanceGroupManagers", refusal(429), times=1)
        cloud.on("POST", "/listManagedInstances", refusal(403, reason="rateLimitExceeded"), times=1)
        cloud.on("POST", "/listManagedInstances", refusal(503), times=1)
        cloud.on("GET", "/instanceTemplates/pool-a", expire_tokens, times=1)
        assert fleet.reconcile().stderr == ""
        assert (fleet.faults(), len(cloud.seen("GET", "/token"))) == ({}, 2)

    def test_a_token_that_is_about_to_expire_is_not_sent_twice(self, fleet, cloud):
        cloud.token_seconds = 5
        fleet.add_mig("pool-a")
        fleet.reconcile()
        tokens = [each.token for each in cloud.requests if each.token]
        assert len(set(tokens)) == len(tokens) == 3

    @pytest.mark.parametrize("issuer", ["metadata", "key", "token-url"])
    def test_each_source_of_tokens(self, fleet, cloud, tmp_path, issuer):
        config = tmp_path / "gce.conf"
        lines = ["[Global]", f"  project-id = {gce.PROJECT} ; ours", "  multizone",
                 f'  local-zone = "{ZONES[1]}"', "node-tags = " + "x" * 300]
        if issuer == "token-url":
            lines += [f"token-url = {cloud.url}/token-url",
                      f"token-body = {json.dumps(TOKEN_BODY)}"]
        config.write_text("\r\n".join(lines))
        env = {"http_proxy": "http://127.0.0.1:9"}
        if issuer != "metadata":
            env["GOOGLE_APPLICATION_CREDENTIALS"] = str(cloud.write_key(tmp_path))
        fleet.add_mig("pool-a", zone=ZONES[1])
        fleet.reconcile(f"--cloud-config={config}", env=env)
        assert fleet.targets() == {"pool-a": 0}
        assert {cloud.tokens[each.token] for each in cloud.requests
                if each.path.startswith("/compute/")} == {issuer}

    def test_a_pass_that_can_read_nothing_fails_with_googles_words(self, fleet, cloud):
        fleet.add_mig("pool-a")
        cloud.on("GET", "/token", Reply(404, b"no service account"), times=1)
        assert "could not ask the metadata server" in fleet.reconcile(status=1).stderr
        cloud.on("GET", "/instanceGroupManagers", refusal(403, "Required 'compute.x' permission"))
        assert "HTTP 403: Required 'compute.x' permission" in fleet.reconcile(status=1).stderr
        assert fleet.run_statuses() == ["failed", "failed"]

    def test_a_project_given_by_number_is_a_fault(self, fleet, cloud):
        cloud.on("GET", "/projects/123/zones/us-central1-a/instanceGroupManagers", Reply(200, {}))
        cloud.on("GET", "/instanceGroupManagers/a", Reply(200, gce.manager("a", 1)))
        result = fleet.reconcile(f"--nodes=0:5:{gce.group_url('a').replace(gce.PROJECT, '123')}")
        assert "should be given by its ID, example" in result.stderr

    def test_a_group_that_cannot_be_read_keeps_its_nodes_and_stops_no_other(self, fleet, cloud):
        broken, sound = fleet.add_mig("pool-a", "pool-a-1"), fleet.add_mig("pool-b", "pool-b-1")
        absent = f"--nodes=0:5:{gce.group_url('absent')}"
        fleet.reconcile(absent, "--scale-down-enabled=false")
        cloud.on("GET", "/instanceGroupManagers", OUTAGE)
        cloud.on("POST", "/pool-a/listManagedInstances", OUTAGE)
        assert "The resource 'absent' was not found" in fleet.reconcile(absent).stderr
        assert fleet.faults() == {"absent": "group-missing", "pool-a": "group-unreadable"}
        assert (broken.size, sound.size, fleet.verdict("pool-a-1")[1]) == (1, 0, "group-unreadable")
        cloud.forget_rules()
        fleet.reconcile()
        assert (broken.size, fleet.faults()) == (0, {})


class TestGrowing:
    """One pod of 600m waits throughout, and no instance becomes a node."""

    @pytest.fixture(scope="class", autouse=True)
    def waiting_pod(self, plane):
        live.add_waiting_pods(plane, [pod("web", "600m")])
        yield
        live.clear_everything(plane)

    @pytest.fixture
    def migs(self, fleet):
        fleet.create(priorities("{30: [pool-a], 20: [pool-b], 10: [pool-c]}"))
        fleet.flags += ("--expander=priority",)
        return [fleet.add_mig(f"pool-{letter}") for letter in "abc"]

    def test_names_and_request_id_are_on_record_before_the_call(self, fleet, cloud, migs):
        def answer(request):
            recorded.extend(fleet.plimsoll.rows(
                "SELECT actions.subject, uid FROM actions JOIN decisions USING (decision_id)"))
            return cloud.usual_answer(request)
        recorded = []
        cloud.on("POST", "/createInstances", answer)
        cloud.polls_per_operation = 2
        fleet.reconcile("--gce-operation-wait=10m")
        fleet.reconcile()
        (write,), (name,) = cloud.writes(), migs[0].instances
        assert recorded == [(name, write.query["requestId"])]
        assert fleet.outcomes() == [("scale-up", "done", "accepted")]
        assert fleet.plimsoll.rows("""SELECT datetime(since_unix, 'unixepoch') = acted_at
                                      FROM instances, actions WHERE action = 'send'""") == [(1,)]

    @pytest.mark.parametrize("instead", [HANG_UP, refusal(500), OUTAGE],
                             ids=["cut", "500", "lasting"])
    def test_a_lost_reply_creates_nothing_twice(self, fleet, cloud, migs, instead):
        cloud.lose_replies("/createInstances", instead, times=1)
        fleet.reconcile()
        assert [mig.size for mig in migs] == [1, 0, 0]
        assert fleet.outcomes() == [("scale-up", "done", "accepted")]

    @pytest.mark.parametrize("arrives", [True, False])
    def test_a_crash_at_the_call_is_settled_by_looking(self, fleet, cloud, migs, arrives):
        def answer(request):
            if arrives:
                cloud.usual_answer(request)
            sent.set()
            cloud.closing.wait()
            return HANG_UP
        sent = threading.Event()
        cloud.on("POST", "/createInstances", answer, times=1)
        process = fleet.plimsoll.start("reconcile", f"--kubeconfig={fleet.accounts.kubeconfig}",
                                       *fleet.flags)
        try:
            wait_for(sent.is_set, "the write")
        finally:
            process.kill()
            process.communicate()
        fleet.reconcile()
        assert [mig.size for mig in migs] == [1, 0, 0]
        assert [reason for _, _, reason in fleet.outcomes()] == (
            ["found-applied"] if arrives else ["not-applied", "accepted"])

    @pytest.mark.parametrize("error", [None, OVER_QUOTA])
    def test_an_operation_may_outlast_passes(self, fleet, cloud, migs, error):
        cloud.polls_per_operation, migs[0].operation_error = NEVER, error
        fleet.reconcile(NO_WAIT)
        cloud.on("GET", "/operations", OUTAGE, times=1)
        for _ in range(2):
            fleet.reconcile(NO_WAIT)
            assert fleet.outcomes() == [("scale-up", "pending", None)]
            assert (fleet.faults(), len(cloud.writes())) == ({"pool-a": "operation-pending"}, 1)
        cloud.finish_operations()
        cloud.polls_per_operation = 0
        fleet.reconcile()
        assert [mig.size for mig in migs] == ([0, 1, 0] if error else [1, 0, 0])
        assert fleet.outcomes()[0][1] == ("failed" if error else "done")
        assert (fleet.faults(), list(fleet.backoffs())) == ({}, ["pool-a"] if error else [])
        fleet.plimsoll.run("replay")

    def test_an_operation_that_never_ends_is_settled_at_the_deadline(self, fleet, cloud, migs):
        cloud.polls_per_operation = NEVER
        fleet.reconcile(NO_WAIT)
        fleet.reconcile(NO_WAIT, "--max-node-provision-time=0s")
        assert fleet.plimsoll.rows("SELECT waits FROM timeouts WHERE wait = 'operation'") == [(1,)]
        fleet.reconcile(NO_WAIT)
        assert fleet.outcomes()[0][1] != "pending"
        assert "pool-a" not in fleet.faults()

    def test_refusals_are_recorded_and_the_next_group_grows_at_once(self, fleet, cloud, migs):
        migs[0].operation_error = OVER_QUOTA
        cloud.on("POST", "/pool-b/createInstances", refusal(400, "The resource is not ready"))
        fleet.reconcile(status=1)
        assert [mig.size for mig in migs] == [0, 0, 1]
        assert "QUOTA_EXCEEDED (out-of-resources): Quota 'CPUS'" in fleet.backoffs()["pool-a"]
        assert "HTTP 400: The resource is not ready" in fleet.backoffs()["pool-b"]

    def test_when_two_groups_are_out_of_stock_the_third_is_tried(self, fleet, migs):
        migs[0].create_error = migs[1].create_error = STOCK_OUT
        for _ in range(4):
            fleet.reconcile()
        assert [mig.size for mig in migs] == [0, 0, 1]
        assert "The zone does not have enough resources." in fleet.backoffs()["pool-b"]

    def test_a_group_that_another_writer_resized_is_left_alone(self, fleet, cloud, migs):
        def answer(request):
            migs[0].add("pool-a-theirs")
            return cloud.usual_answer(request)
        cloud.on("GET", "/instanceGroupManagers/pool-a", answer, times=1)
        fleet.reconcile()
        assert fleet.outcomes() == [("scale-up", "abandoned", "group-changed")]
        assert cloud.writes() == []

    def test_an_increase_beyond_one_call_is_one_resize(self, fleet, cloud, migs):
        fleet.reconcile(f"--nodes=1001:2000:{gce.group_url('pool-a')}",
                        "--enforce-node-group-min-size", "--max-nodes-per-scaleup=0")
        assert (migs[0].size, len(cloud.writes())) == (1001, 1)


class TestShrinking:
    def test_a_loop_grows_and_shrinks_a_group(self, cleared, cloud):
        fleet, mig = cleared, cleared.add_mig("pool-a")
        with Loop(fleet, "--scan-interval=1s") as loop:
            live.add_waiting_pods(fleet.plane, [pod("first", "600m")])
            loop.until(lambda: fleet.step() or fleet.nodes(), "a node")
            fleet.plane.clear(("v1", "Pod"))
            loop.until(lambda: fleet.step() or not fleet.nodes(), "the node to go")
        assert ([delta for _, delta, _ in fleet.decisions()], mig.size) == ([1, -1], 0)

    def test_from_zero_and_back(self, cleared, cloud):
        fleet, mig = cleared, cleared.add_mig("pool-a")
        live.add_waiting_pods(fleet.plane, [pod("first", "600m"), pod("second", "600m")])
        fleet.reconcile()
        fleet.step()
        wait_for(lambda: all("nodeName" in each["spec"] for each in fleet.api.items("v1", "Pod")),
                 "the pods to be bound")
        assert len(fleet.nodes()) == 2
        fleet.plane.clear(("v1", "Pod"))
        fleet.reconcile_until(lambda: not fleet.nodes())
        fleet.reconcile()
        assert [(delta, outcome) for _, delta, outcome in fleet.decisions()] == [
            (2, "done"), (-1, "done"), (-1, "done")]
        assert (mig.size, mig.instances, fleet.backoffs()) == (0, {}, {})

    @pytest.mark.parametrize("error", [None, "INTERNAL_ERROR: Try again."])
    def test_a_node_stays_tainted_while_its_deletion_is_under_way(self, cleared, cloud, error):
        fleet, mig = cleared, cleared.add_mig("pool-a", "pool-a-busy", "pool-a-idle")
        cloud.polls_per_operation, mig.operation_error = NEVER, error
        fleet.run_pod("anchor", "pool-a-busy", "600m")
        fleet.run_pod("web", "pool-a-idle", "100m")
        fleet.reconcile_until(cloud.writes, NO_WAIT)
        fleet.reconcile(NO_WAIT)
        assert fleet.outcomes() == [("scale-down", "pending", None)]
        assert HARD_TAINT in fleet.taints("pool-a-idle")
        cloud.finish_operations()
        fleet.reconcile(NO_WAIT)
        assert fleet.outcomes()[0][1] == ("failed" if error else "done")
        assert (HARD_TAINT in fleet.taints("pool-a-idle")) == (not error)
        assert mig.staying() == ["pool-a-busy"] + ["pool-a-idle"] * bool(error)
        assert len(cloud.writes()) == 1

    def test_a_write_that_shows_is_settled_though_operations_cannot_be_listed(self, fleet, cloud):
        fleet.add_mig("pool-a", "pool-a-1")
        cloud.polls_per_operation = NEVER
        cloud.on("GET", "/operations", refusal(403, reason="forbidden"))
        for _ in range(2):
            fleet.reconcile(NO_WAIT)
        assert fleet.faults() == {"pool-a": "operation-pending"}
        cloud.finish_operations()
        fleet.reconcile()
        assert fleet.outcomes() == [("scale-down", "done", "found-applied")]
        assert (fleet.faults(), len(cloud.writes())) == ({}, 1)

    def test_only_instances_with_create_errors_are_removed_and_only_once(self, fleet, cloud):
        mig = fleet.add_mig("pool-a", "pool-a-runs")
        mig.add("pool-a-coming", action="CREATING")
        for n, error in enumerate([STOCK_OUT, STOCK_OUT, OVER_QUOTA, "INTERNAL_ERROR: Oops."]):
            mig.add(f"pool-a-{n}", error=error)
        unchanged = {"managedInstances": json.loads(json.dumps(list(mig.instances.values())))}
        fleet.reconcile("--scale-down-enabled=false")
        cloud.on("POST", "/listManagedInstances", Reply(200, unchanged), times=1)
        for _ in range(2):
            fleet.reconcile("--scale-down-enabled=false")
        assert (mig.size, mig.staying()) == (2, ["pool-a-runs", "pool-a-coming"])
        assert (len(cloud.writes()), list(fleet.backoffs())) == (4, ["pool-a"])
        assert fleet.outcomes() == [("remove-failed", "done", "accepted")] * 4

    def test_lost_instances_and_unfilled_places_are_given_up(self, fleet, cloud):
        lost, short = fleet.add_mig("pool-a", "pool-a-1"), fleet.add_mig("pool-b", "pool-b-1")
        lost.add("pool-a-lost")
        short.resource["targetSize"] = 3
        for _ in range(2):
            fleet.reconcile(NO_PATIENCE, "--scale-down-enabled=false")
        assert (lost.size, lost.staying(), short.size) == (1, ["pool-a-1"], 1)
        assert sorted(row[0] for row in fleet.outcomes()) == ["fix-size", "remove-unregistered"]

    def test_a_final_check_keeps_a_group_whose_mark_was_taken_off(self, fleet, cloud):
        def unmark(request):
            mig.resource["description"] = "ours now"
            return cloud.usual_answer(request)
        mig = fleet.add_mig("pool-a")
        mig.resource["description"] = "plimsoll created pool-a, and deletes it when it is empty"
        cloud.on("GET", "/instanceGroupManagers/pool-a", unmark)
        (fleet.plimsoll.folder / "types.csv").write_text(f"type,template,zone\nt,pool-a,{gce.ZONE}")
        fleet.reconcile("--node-autoprovisioning-enabled", "--machine-catalogue=types.csv")
        assert fleet.outcomes() == [("delete-group", "abandoned", "group-changed")]
        assert cloud.writes() == []

    def test_a_final_check_keeps_instances_that_have_come_after_all(self, fleet, cloud):
        def recover(mig, name):
            def answer(request):
                mig.put(name)
                return cloud.usual_answer(request)
            cloud.on("GET", f"/instanceGroupManagers/{mig.resource['name']}", answer)
        failing, short = fleet.add_mig("pool-a"), fleet.add_mig("pool-b")
        failing.add("pool-a-1", error=STOCK_OUT)
        short.resource["targetSize"] = 1
        recover(failing, "pool-a-1")
        recover(short, "pool-b-1")
        fleet.reconcile(NO_PATIENCE)
        assert sorted(fleet.outcomes()) == [("fix-size", "abandoned", "group-changed"),
                                            ("remove-failed", "abandoned", "instance-changed")]
        assert cloud.writes() == []
