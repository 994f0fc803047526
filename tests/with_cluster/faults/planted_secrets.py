"""Secrets to plant. Each has one marker to search for, and says where it was planted."""
import base64
import json

MARKER = "hush42"


def secret(place):
    return f"{MARKER}-{place}"


def assert_no_secret(name, content):
    """Also searches for the marker in base64, at each of the three alignments."""
    data = content if isinstance(content, bytes) else content.encode()
    for form in [MARKER.encode(), *(base64.b64encode(bytes(shift) + MARKER.encode())[4:8]
                                    for shift in range(3))]:
        at = data.find(form)
        assert at < 0, f"{name} has {data[max(0, at - 200):at + 50]}"


def leaky_errors(place):
    """Error messages that quote a value, as webhooks, validation and proxies do."""
    value = secret(place)
    return [f'admission webhook "policy.test" denied the request: {json.dumps({"env": value})}',
            f'Node "a" is invalid: metadata.annotations: Invalid value: "{value}": too long',
            f"no entry for Bearer {value}", f"{value} is not allowed"]


def plant_in_pod(pod):
    pod["spec"]["containers"][0] |= {
        "env": [{"name": "PASSWORD", "value": secret("variable")}],
        "image": f"registry.example/{secret('image')}",
        "command": [secret("command")], "args": [f"--key={secret('argument')}"],
        "readinessProbe": {"httpGet": {"port": 80, "httpHeaders": [
            {"name": "Authorization", "value": secret("probe")}]}}}
    pod["metadata"]["annotations"] = planted_annotations(pod)
    return pod


def planted_annotations(item):
    return {"kubectl.kubernetes.io/last-applied-configuration":
            json.dumps(item | {"note": secret("last-applied")}),
            "example.test/note": secret("annotation")}


class LeakDetector:
    """Runs commands, and checks all that they print and all the files that they make."""

    def __init__(self, plimsoll):
        self._plimsoll = plimsoll
        self.seen = b""

    def check(self, name, content):
        assert_no_secret(name, content)
        self.seen += content if isinstance(content, bytes) else content.encode()

    def run(self, *words, **options):
        process = self._plimsoll.start(*words, **options)
        self.check(f"the output of {words[0]}", "".join(process.communicate(timeout=120)))
        for pattern in "plimsoll.db*", "out.*":
            for path in self._plimsoll.folder.glob(pattern):
                self.check(path.name, path.read_bytes())
        return process.returncode

    def run_readers(self):
        for words in (["status"], ["history"], ["templates"], ["replay"], ["recommend"],
                      ["report", "--out=out.html"], ["backup", "out.db"]):
            assert self.run(*words) == 0, words
