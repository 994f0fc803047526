"""Puts generated objects into an API server, and takes them out again."""
import json
import re
from contextlib import contextmanager

from stand_in.api import path_of, path_to

# Merged into the metadata of an object that is to be left terminating.
DELETING = {"deletionGracePeriodSeconds": 3600}


def uid_of(item):
    """Stands for the UID that the server will give an object."""
    return f"<uid of {path_of(item)}>"


def label_namespaces(plane, labels_by_name):
    """With no controller running a namespace cannot be deleted, so each is used again."""
    for name, labels in labels_by_name.items():
        plane.ensure_namespace(name)
        plane.api.call("PUT", path_to("v1", "Namespace", name=name),
                       {"metadata": {"name": name, "labels": labels}})


def create_all(api, objects):
    uids, created = {}, []
    for item in objects:
        text = re.sub("<uid of [^>]*>", lambda match: uids[match[0]], json.dumps(item))
        created.append(api.create(json.loads(text)))
        uids[uid_of(item)] = created[-1]["metadata"]["uid"]
        if DELETING.items() <= item["metadata"].items():
            api.call("DELETE", path_of(item),
                     {"gracePeriodSeconds": DELETING["deletionGracePeriodSeconds"]})
    return created


@contextmanager
def installed(plane, objects):
    created = create_all(plane.api, objects)
    yield
    # No controller runs to release claims and volumes.
    for item in created:
        if item["metadata"].get("finalizers"):
            plane.api.patch(item, {"metadata": {"finalizers": None}})
        # Those of the system cannot be deleted with the rest of their kind.
        if item["kind"] == "PriorityClass":
            plane.api.delete(item)
    plane.clear(*dict.fromkeys((item["apiVersion"], item["kind"]) for item in created
                               if item["kind"] != "PriorityClass"))
