"""A fake of Compute Engine on loopback, with its metadata server and its two issuers of tokens.

Every request to the API, and every reply of 200, is checked against Google's discovery document.
Nothing moves by the clock: an operation ends after so many polls or at `finish_operations`, and
instances come and go at `step`.
"""
import base64
import json
import re
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from support import gce_discovery
from support.objects import gce
from support.server_http import HANG_UP, Reply, ScriptedServer

ZONES = [gce.ZONE, "us-central1-b"]
TOKEN_BODY = '{"projectNumber":1}'
NEVER = float("inf")


def refusal(status, message="Refused by the test.", reason="backendError"):
    return Reply(status, {"error": {"code": status, "message": message,
                                    "errors": [{"reason": reason, "message": message}]}})


class Refused(Exception):
    pass


def found(things, key):
    if key not in things:
        raise Refused(refusal(404, f"The resource '{key}' was not found", "notFound"))
    return things[key]


@dataclass
class Mig:
    resource: dict
    zone: str
    instances: dict = field(default_factory=dict)
    create_error: str | None = None     # "CODE: message", for each instance that is created
    operation_error: str | None = None  # the same, for each write

    @property
    def size(self):
        return self.resource["targetSize"]

    def put(self, name, **state):
        self.instances[name] = gce.managed_instance(name, self.zone, **state)

    def add(self, name, **state):
        assert name not in self.instances
        self.put(name, **state)
        self.resource["targetSize"] += 1

    def staying(self):
        return [name for name, each in self.instances.items()
                if each["currentAction"] != "DELETING"]


class FakeGce(ScriptedServer):
    def __init__(self):
        super().__init__()
        self.discovery = gce_discovery.load()
        self.migs, self.templates, self.operations = {}, {}, {}
        self.page_size = 500
        self.polls_per_operation = 0
        self.token_seconds = 3600
        self.tokens = {}      # those that are valid -> who issued it
        self.calls = []       # the IDs of the API's methods, as they were served
        self.violations = []  # of the discovery document, or of the rules for tokens
        self._unfinished = {}
        self._state = threading.RLock()
        self._public_key = None

    def __exit__(self, *details):
        super().__exit__(*details)
        assert self.violations == []

    def add_mig(self, name, zone=gce.ZONE, machine_type="custom-1-16384", kube_env=""):
        self.templates[name] = gce.instance_template(name, machine_type, kube_env)
        self.migs[name] = Mig(gce.manager(name, 0, zone), zone)
        return self.migs[name]

    def write_key(self, folder):
        """Makes a service account, and returns the path of its key file."""
        self._public_key = folder / "public.pem"
        key = subprocess.check_output(["openssl", "genrsa", "2048"], text=True)
        subprocess.run(["openssl", "pkey", "-pubout", "-out", self._public_key], input=key,
                       text=True, check=True)
        (folder / "key.json").write_text(json.dumps({
            "type": "service_account", "client_email": "scaler@example.test", "private_key": key,
            "private_key_id": "1", "token_uri": f"{self.url}/oauth"}))
        return folder / "key.json"

    def finish_operations(self):
        with self._state:
            for name in list(self._unfinished):
                self._finish(name)

    def step(self):
        """Instances that can be created start to run, and those being deleted go."""
        for mig in self.migs.values():
            mig.instances = {name: mig.instances[name] for name in mig.staying()}
            for name, each in mig.instances.items():
                if each["currentAction"] == "CREATING" and "lastAttempt" not in each:
                    mig.put(name)

    def writes(self):
        return [each for each in self.requests if "requestId" in each.query]

    def lose_replies(self, path_end, instead=HANG_UP, **options):
        def answer(request):
            self.usual_answer(request)
            return instead
        self.on("POST", path_end, answer, **options)

    def usual_answer(self, request):
        with self._state:
            try:
                if request.path.startswith("/computeMetadata/v1/"):
                    return self._metadata(request)
                issuer = {"/oauth": self._oauth, "/token-url": self._token_url}.get(request.path)
                return (issuer or self._compute)(request)
            except Refused as refused:
                return refused.args[0]
            except AssertionError as violation:
                self.violations.append(str(violation))
                return refusal(400, str(violation), "invalid")

    def _issue(self, issuer):
        token = f"token-{uuid.uuid4()}"
        self.tokens[token] = issuer
        return token

    def _oauth_reply(self, issuer):
        return Reply(200, {"access_token": self._issue(issuer), "expires_in": self.token_seconds})

    def _metadata(self, request):
        assert request.headers["Metadata-Flavor"] == "Google"
        key = request.path.removeprefix("/computeMetadata/v1/")
        if key == "instance/service-accounts/default/token":
            return self._oauth_reply("metadata")
        values = {"project/project-id": gce.PROJECT,
                  "instance/zone": f"projects/1/zones/{gce.ZONE}"}
        return Reply(200, found(values, key).encode())

    def _oauth(self, request):
        form = dict(parse_qsl(request.body.decode()))
        assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"
        assert re.fullmatch(r"[\w-]+\.[\w-]+\.[\w-]+", form["assertion"])
        header, claims, signature = (base64.urlsafe_b64decode(part + "==")
                                     for part in form["assertion"].split("."))
        signature_file = self._public_key.with_name("signature")
        signature_file.write_bytes(signature)
        verified = subprocess.run(
            ["openssl", "dgst", "-sha256", "-verify", self._public_key,
             "-signature", signature_file],
            input=form["assertion"].rpartition(".")[0].encode(), capture_output=True)
        assert verified.returncode == 0 and json.loads(header)["alg"] == "RS256"
        claims = json.loads(claims)
        assert claims.pop("iat") <= time.time() < claims.pop("exp") <= time.time() + 3600
        assert claims == {"iss": "scaler@example.test", "aud": f"{self.url}/oauth",
                          "scope": "https://www.googleapis.com/auth/compute"}
        return self._oauth_reply("key")

    def _token_url(self, request):
        assert (self.tokens.get(request.token), request.body.decode()) == ("metadata", TOKEN_BODY)
        expiry = time.strftime("%FT%T.5Z", time.gmtime(time.time() + self.token_seconds))
        return Reply(200, {"accessToken": self._issue("token-url"), "expireTime": expiry})

    def _compute(self, request):
        method, given = self.discovery.check_request(request)
        if request.token not in self.tokens:
            return refusal(401, "Invalid Credentials", "authError")
        name = method["id"].removeprefix("compute.")
        self.calls.append(name)
        serve = getattr(self, "_" + name.replace(".", "_"), None)
        assert serve and given["project"] == gce.PROJECT, f"the fake has no {request.path}"
        if "requestId" in method["parameters"]:
            reply = self._write(serve, given, json.loads(request.body or "{}"))
        else:
            reply = serve(given)
        self.discovery.check(reply, method["response"], name)
        return Reply(200, json.dumps(reply).encode())

    def _page(self, given, key, items):
        start = int(given.get("pageToken", "at/0").removeprefix("at/"))
        end = start + self.page_size
        return (({key: items[start:end]} if items[start:end] else {})
                | ({"nextPageToken": f"at/{end}"} if end < len(items) else {}))

    def _mig(self, given):
        return found({name: mig for name, mig in self.migs.items() if mig.zone == given["zone"]},
                     given["instanceGroupManager"])

    def _write(self, serve, given, body):
        """`serve` checks the request, and returns the effect that its operation is to have."""
        request_id = str(uuid.UUID(given["requestId"]))
        name = f"operation-{request_id}"
        if name not in self.operations:
            effect = serve(given, body)
            mig = self.migs.get(given.get("instanceGroupManager"))
            self.operations[name] = {"kind": "compute#operation", "name": name, "status": "RUNNING",
                                     "clientOperationId": request_id}
            self._unfinished[name] = [self.polls_per_operation, effect, mig]
            if not self.polls_per_operation:
                self._finish(name)
        return self.operations[name]

    def _finish(self, name):
        _, effect, mig = self._unfinished.pop(name)
        self.operations[name]["status"] = "DONE"
        if mig and mig.operation_error:
            self.operations[name]["error"] = {"errors": gce.error_list(mig.operation_error)}
        else:
            effect()

    def _zoneOperations_get(self, given):
        name = given["operation"]
        if name in self._unfinished:
            self._unfinished[name][0] -= 1
            if not self._unfinished[name][0]:
                self._finish(name)
        return found(self.operations, name)

    def _zoneOperations_list(self, given):
        wanted = re.fullmatch(r'clientOperationId = "(.+)"', given["filter"])[1]
        return self._page(given, "items", [each for each in self.operations.values()
                                           if each["clientOperationId"] == wanted])

    def _regions_get(self, given):
        return {"zones": [f"{gce.BASE}/zones/{zone}"
                          for zone in found({"us-central1": ZONES}, given["region"])]}

    def _machineTypes_get(self, given):
        found(gce.MACHINE_TYPES, given["machineType"])
        return gce.machine_type(given["machineType"], given["zone"])

    def _instanceTemplates_get(self, given):
        return found(self.templates, given["instanceTemplate"])

    _regionInstanceTemplates_get = _instanceTemplates_get

    def _instanceGroupManagers_list(self, given):
        return self._page(given, "items", [mig.resource for mig in self.migs.values()
                                           if mig.zone == given["zone"]])

    def _instanceGroupManagers_get(self, given):
        return self._mig(given).resource

    def _instanceGroupManagers_listManagedInstances(self, given):
        return self._page(given, "managedInstances", list(self._mig(given).instances.values()))

    def _instanceGroupManagers_createInstances(self, given, body):
        mig, names = self._mig(given), [each["name"] for each in body["instances"]]
        assert 0 < len(set(names)) == len(names) <= 1000

        def create():
            for name in names:
                mig.add(name, action="CREATING", error=mig.create_error)
        return create

    def _instanceGroupManagers_deleteInstances(self, given, body):
        mig = self._mig(given)
        names = [url.rpartition(f"zones/{mig.zone}/instances/")[2] for url in body["instances"]]
        assert body.get("skipInstancesOnValidationError") or set(names) <= set(mig.staying())

        def delete():
            for name in set(names) & set(mig.staying()):
                mig.instances[name]["currentAction"] = "DELETING"
                mig.resource["targetSize"] -= 1
        return delete

    def _instanceGroupManagers_resize(self, given, _):
        mig, size = self._mig(given), int(given["size"])
        assert size >= len(mig.staying()), "Google would delete instances of its own choosing"
        return lambda: mig.resource.update(targetSize=size)

    def _instanceGroupManagers_insert(self, given, body):
        name, zone = body["name"], given["zone"]
        assert body["instanceTemplate"].startswith(f"{gce.BASE}/"), "it should be a URL"
        found(self.templates, body["instanceTemplate"].rpartition("/")[2])
        if name in self.migs:
            raise Refused(refusal(409, f"The resource '{name}' already exists", "alreadyExists"))
        return lambda: self.migs.update({name: Mig(gce.manager(name, 0, zone) | body, zone)})

    def _instanceGroupManagers_delete(self, given, _):
        self._mig(given)
        return lambda: self.migs.pop(given["instanceGroupManager"])
