"""A mock cluster that takes writes and has a clock of its own, so that live passes can live hours
in seconds. Two with the same seed stay the same for as long as they get the same writes."""
import json
import random
from email.utils import formatdate

from support.live import write_kubeconfig
from support.objects import expand, merge, time_at
from support.objects.common import START
from support.objects.groups import Group, make_node
from support.program import BUILD
from support.server_http import HANG_UP, Handler, Reply, refusal
from support.server_mock import DOCUMENTS, MockApiServer, listing

# Only its nodes say what the second is like.
GROUPS = {"declared": {"kind": "MachineSet", "labels": {"team": "a"}, "nodes": {"d0": {}}},
          "learned": {"kind": "MachineSet", "capacity": {}, "nodes": {"l0": {}}}}
PODS_PER_NODE = 4


def name_of(item):
    return item["metadata"]["name"]


class DatedHandler(Handler):
    def date_time_string(self, timestamp=None):
        return formatdate(self.server.owner.now, usegmt=True)


class ToyCluster(MockApiServer):
    def __init__(self, plimsoll, seed=0):
        super().__init__(None, "token")
        self._listener.RequestHandlerClass = DatedHandler
        self.plimsoll, self.dice = plimsoll, random.Random(seed)
        self.kubeconfig = write_kubeconfig(plimsoll.folder / "kubeconfig", {"server": self.url},
                                           {"token": "token"})
        self.seconds = self.serial = 0
        self.objects = expand({"groups": GROUPS})
        self.mishap = None  # of the next write to a group: "refused" or "unanswered"

    @property
    def now(self):
        return int(START.timestamp()) + self.seconds

    def run(self, *words, statuses=(0,)):
        process = self.plimsoll.start(*words, env={
            "LD_PRELOAD": str(BUILD / "shifted_clock.so"), "PRETEND_TIME": str(self.now),
            "ASAN_OPTIONS": self.plimsoll.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"})
        output = "".join(process.communicate(timeout=120))
        assert process.returncode in statuses, output
        return output

    def reconcile(self, *flags, **options):
        self.run("reconcile", f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--seed=1",
                 "--relist-interval=0", "--node-delete-delay-after-taint=0s", *flags, **options)

    def all(self, kind):
        return [item for item in self.objects if item["kind"] == kind]

    def find(self, kind, name):
        return next((item for item in self.all(kind) if name_of(item) == name), None)

    def usual_answer(self, request):
        parts = request.path.strip("/").split("/")
        parts = parts[2 if parts[0] == "api" else 3:]
        resource, name, verb = ((parts[2:] if parts[:1] == ["namespaces"] and parts[2:] else parts)
                                + [None] * 3)[:3]
        found = [item for item in self.objects
                 if f"{item['kind'].lower()}s" == resource and name in (None, name_of(item))]
        if request.path in DOCUMENTS or resource in ("events", "configmaps") or not found:
            return super().usual_answer(request)
        if not name:
            node = request.query.get("fieldSelector", "").partition("spec.nodeName=")[2]
            return listing(item for item in found
                           if not node or item["spec"].get("nodeName") == node.split(",")[0])
        if verb == "eviction":
            self.objects.remove(found[0])
            self.add_pod(found[0]["metadata"]["labels"]["app"])
            return Reply(201, {"kind": "Status", "status": "Success"})
        return Reply(200, found[0]) if request.method == "GET" else self.patch(found[0], request)

    def patch(self, item, request):
        is_resize = item["kind"] == "MachineSet"
        if is_resize and self.mishap == "refused":
            self.mishap = None
            return refusal(403, "over quota")
        patched = merge(item, json.loads(request.body))
        if is_resize and patched["spec"] != item["spec"]:
            patched["metadata"]["generation"] += 1
        item.update(patched)
        if is_resize and self.mishap == "unanswered":
            self.on("GET", request.path, refusal(403))  # so it cannot be read back either
            return HANG_UP
        return Reply(200, item)

    def mend(self):
        self.forget_rules()
        self.mishap = None

    def add_pod(self, app):
        self.serial += 1
        for item in expand({"workloads": {app: {"pending": 1, "created": f"{self.seconds}s"}}}):
            if item["kind"] == "Pod":
                item["metadata"] |= {"name": f"{app}-{self.serial}", "uid": f"pod-{self.serial}"}
            if not self.find(item["kind"], name_of(item)):
                self.objects.append(item)

    def machines(self, group):
        return [machine for machine in self.all("Machine")
                if machine["metadata"]["ownerReferences"][0]["name"] == group]

    def add_machine(self, group, **node):
        self.serial += 1
        self.objects.append(Group(group, GROUPS[group]).machine(
            f"{group}-{self.serial}", {"registered": False, "created": f"{self.seconds}s"} | node))

    def register(self, machine):
        name = name_of(machine)
        node = make_node(name, {"created": f"{self.seconds}s"})
        machine["spec"]["providerID"] = node["spec"]["providerID"]
        machine["status"] = {"phase": "Running", "nodeRef": {"name": name}}
        self.objects.append(node)

    def delete(self, machine):
        name = name_of(machine)
        self.objects = [item for item in self.objects if name_of(item) != name
                        and item.get("spec", {}).get("nodeName") != name]

    def follow_targets(self, chance=1):
        for group in self.all("MachineSet"):
            machines = sorted(self.machines(name_of(group)),
                              key=lambda machine: not machine["metadata"].get("annotations"))
            surplus = len(machines) - group["spec"]["replicas"]
            if self.dice.random() < chance:
                for machine in machines[:max(0, surplus)]:
                    self.delete(machine)
                for _ in range(-surplus):
                    fails = self.dice.random() < (1 - chance) / 2
                    self.add_machine(name_of(group), **({"failed": "no stock"} if fails else {}))

    def schedule(self):
        pods = self.all("Pod")
        for node in self.all("Node"):
            is_open = all(taint["effect"] != "NoSchedule"
                          for taint in node["spec"].get("taints") or [])
            for pod in pods:
                taken = sum(each["spec"].get("nodeName") == name_of(node) for each in pods)
                if is_open and taken < PODS_PER_NODE and not pod["spec"].get("nodeName"):
                    pod["spec"]["nodeName"] = name_of(node)
                    pod["status"] = {"phase": "Running", "startTime": time_at(f"{self.seconds}s"),
                                     "conditions": [{"type": "Ready", "status": "True"}]}

    def move_on(self):
        """Some minutes pass, in which controllers and users may or may not do something."""
        dice = self.dice
        self.seconds += dice.choice([20, 60, 120, 240, 420])
        for machine in self.all("Machine"):
            if machine["status"] == {"phase": "Provisioning"} and dice.random() < 0.3:
                self.register(machine)
        self.follow_targets(chance=0.5)
        if dice.random() < 0.15:
            for _ in range(dice.randint(3, 9)):
                self.add_pod("web")
        elif dice.random() < 0.2:
            self.objects = [item for item in self.objects
                            if item["kind"] != "Pod" or dice.random() < 0.3]
        if dice.random() < 0.7:
            self.schedule()
