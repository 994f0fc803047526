"""Times, merge patches, and the metadata that every object has."""
import re
import uuid
from datetime import datetime, timedelta, timezone

START = datetime(2026, 3, 1, 12, tzinfo=timezone.utc)
HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"


def time_at(offset):
    """RFC 3339 text for an offset from START."""
    text = str(offset)
    assert re.fullmatch(r"0|-?(\d+[dhms])+", text), f"{text} is not an offset such as 10m"
    units = {"d": 86400, "h": 3600, "m": 60, "s": 1}
    seconds = sum(int(count) * units[unit] for count, unit in re.findall(r"(\d+)(\w)", text))
    moment = START + timedelta(seconds=-seconds if text.startswith("-") else seconds)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def merge(base, patch):
    """A JSON merge patch: maps merge, null removes, and anything else replaces."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge(merged.get(key), value)
    return merged


def check_keys(description, known):
    unknown = set(description) - set(known)
    assert not unknown, f"unknown keys: {unknown}"


def texts(values, prefix=""):
    return {prefix + key: str(value) for key, value in (values or {}).items()}


def uid_of(*identity):
    return str(uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, identity))))


def make_object(api, kind, name, namespace=None, created="-1d", metadata=None, **body):
    identity = {"name": name, "namespace": namespace, "uid": uid_of(kind, namespace, name),
                "creationTimestamp": time_at(created), "resourceVersion": "1"}
    filled = {key: value for key, value in (identity | (metadata or {})).items() if value}
    return {"apiVersion": api, "kind": kind, "metadata": filled} | body


def owned_by(api, kind, name, namespace):
    return [{"apiVersion": api, "kind": kind, "name": name, "controller": True,
             "uid": uid_of(kind, namespace, name)}]


def parse_taint(text):
    mark, _, effect = text.partition(":")
    key, _, value = mark.partition("=")
    return {name: part for name, part in dict(key=key, value=value, effect=effect).items() if part}
