"""Holds requests and replies to Google's discovery document for Compute v1."""
import json
import os
import re
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pytest

from support.program import BUILD, ROOT

PYTHON_TYPES = {"string": str, "integer": int, "number": (int, float), "boolean": bool,
                "array": list, "object": dict, "any": object}


def pattern_of(path):
    return re.compile(re.sub(r"\{\+?(\w+)\}", r"(?P<\1>[^/]+)", path))


class Discovery:
    def __init__(self, document):
        self.schemas = document["schemas"]
        self.common_parameters = document["parameters"]
        self.prefix = "/" + document["servicePath"]
        self.routes = [(pattern_of(method["path"]), method)
                       for resource in document["resources"].values()
                       for method in resource["methods"].values()]

    def check_request(self, request):
        """Returns the method that it calls, and all its parameters."""
        path = request.path.removeprefix(self.prefix)
        found = [(method, match) for pattern, method in self.routes
                 if method["httpMethod"] == request.method and (match := pattern.fullmatch(path))]
        assert len(found) == 1, f"Compute v1 has no {request.method} {request.path}"
        method, match = found[0]
        known = self.common_parameters | method["parameters"]
        given = request.query | {key: unquote(value) for key, value in match.groupdict().items()}
        for name, value in given.items():
            assert name in known, f"{method['id']} has no parameter {name}"
            pattern = r"\d+" if known[name]["type"] == "integer" else known[name].get("pattern")
            assert not pattern or re.fullmatch(pattern, value), f"{name} may not be {value}"
        for name, parameter in known.items():
            assert name in given or not parameter.get("required"), f"{method['id']} needs {name}"
        assert request.method != "POST" or "Content-Length" in request.headers
        assert bool(request.body) == ("request" in method), f"the body of {method['id']}"
        if request.body:
            self.check(json.loads(request.body), method["request"], "request")
        return method, given

    def check(self, value, schema, path):
        schema = self.schemas[schema["$ref"]] if "$ref" in schema else schema
        assert isinstance(value, PYTHON_TYPES[schema["type"]]), f"{path} is no {schema['type']}"
        assert value in schema.get("enum", [value]), f"{path} may not be {value}"
        if schema.get("format") in ("int64", "uint64"):
            assert re.fullmatch(r"-?\d+", value), f"{path} is no number in a string"
        if schema["type"] == "array":
            for index, item in enumerate(value):
                self.check(item, schema["items"], f"{path}[{index}]")
        if schema["type"] == "object":
            for key, member in value.items():
                inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
                assert inner, f"{path} has no member {key}"
                self.check(member, inner, f"{path}.{key}")


@cache
def locate():
    if path := os.environ.get("PLIMSOLL_COMPUTE_DISCOVERY"):
        return Path(path)
    subprocess.run([ROOT / "tools" / "install-discovery", BUILD / "discovery"], check=True)
    return BUILD / "discovery" / "compute.v1.json"


@cache
def load():
    if not locate().exists():
        pytest.skip(f"the fake of GCE needs {locate()}, or a copy in $PLIMSOLL_COMPUTE_DISCOVERY")
    return Discovery(json.loads(locate().read_text()))
