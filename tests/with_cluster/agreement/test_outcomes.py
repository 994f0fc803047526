"""What filters alone cannot show: Plimsoll says which waiting pods fit, and then the whole
scheduler is let loose on them, to bind volumes and to preempt."""
from agreement.install import installed
from agreement.pods import FILLER_CLASS, IMAGE, NO_PREEMPT_CLASS
from agreement.scheduler import running_scheduler
from agreement.storage import STORAGE_V1
from support.server import wait_for

TERMS = {"storageClassName": "manual", "accessModes": ["ReadWriteOnce"]}
SIZE = {"storage": "1Gi"}
UNTRIED = "not tried yet"


def node(name):
    room = {"cpu": "4", "pods": "110"}
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": {"host": name}},
            "status": {"allocatable": room, "capacity": room,
                       "conditions": [{"type": "Ready", "status": "True"}]}}


def pod(name, cpu, **spec):
    container = {"name": "main", "image": IMAGE, "resources": {"requests": {"cpu": cpu}}}
    waiting = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable",
               "message": UNTRIED}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "default"},
            "spec": {"containers": [container]} | spec,
            "status": {"conditions": [] if "nodeName" in spec else [waiting]}}


def free_volume(name):
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
            "spec": TERMS | {"capacity": SIZE,
                             "csi": {"driver": "a.example", "volumeHandle": name}},
            "status": {"phase": "Available"}}


def claim(name):
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
            "metadata": {"name": name, "namespace": "default"},
            "spec": TERMS | {"resources": {"requests": SIZE}}}


def said_to_fit(plimsoll, plane):
    plimsoll.run("reconcile", "--dry-run", f"--kubeconfig={plane.kubeconfig}")
    return {name.removeprefix("default/") for name, in plimsoll.rows(
        "SELECT pod FROM pod_verdicts WHERE verdict = 'fits'")}


def pods_refused(api, words):
    return {each["metadata"]["name"] for each in api.items("v1", "Pod")
            for condition in each["status"].get("conditions", [])
            if words in condition.get("message", "")}


def test_a_free_volume_serves_one_pod(plane, plimsoll):
    names = [f"db-{index}" for index in range(5)]
    objects = [
        node("one"), node("two"), free_volume("first"), free_volume("second"), *map(claim, names),
        {"apiVersion": STORAGE_V1, "kind": "StorageClass", "metadata": {"name": "manual"},
         "provisioner": "kubernetes.io/no-provisioner",
         "volumeBindingMode": "WaitForFirstConsumer"},
        *(pod(name, "100m",
              volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": name}}])
          for name in names)]

    def served_once_settled():
        """No controller completes a binding, so the pods that got a volume are never bound."""
        served = {each["spec"]["claimRef"]["name"] for each in plane.api.items(
            "v1", "PersistentVolume") if "claimRef" in each["spec"]}
        refused = pods_refused(plane.api, "didn't find available persistent volumes")
        return served | refused == set(names) and served
    with installed(plane, objects):
        fitting = said_to_fit(plimsoll, plane)
        with running_scheduler(plane):
            served = wait_for(served_once_settled, "every pod to be tried")
    assert len(fitting) == len(served) == 2


def test_only_a_pod_that_may_preempt_gets_the_room_of_an_expendable_one(plane, plimsoll):
    objects = [
        FILLER_CLASS, NO_PREEMPT_CLASS, node("one"), node("two"),
        *(pod(f"filler-{name}", "3", nodeName=name, priorityClassName="filler")
          for name in ("one", "two")),
        pod("patient", "2", nodeSelector={"host": "one"}, priorityClassName="patient"),
        pod("eager", "2", nodeSelector={"host": "two"})]

    def nominated():
        return {each["metadata"]["name"] for each in plane.api.items("v1", "Pod")
                if "nominatedNodeName" in each["status"]}
    with installed(plane, objects):
        fitting = said_to_fit(plimsoll, plane)
        with running_scheduler(plane):
            wait_for(lambda: not pods_refused(plane.api, UNTRIED), "every pod to be tried")
            assert fitting == wait_for(nominated, "a preemption") == {"eager"}
            assert pods_refused(plane.api, "preemptionPolicy=Never") == {"patient"}
