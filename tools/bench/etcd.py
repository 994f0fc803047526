"""Reads and writes what the API server stores, through etcd's JSON gateway.

Each write is a request of its own. A transaction would be faster, but its objects would share one
resourceVersion, which no watcher of a real cluster ever sees.
"""
import http.client
import json
import threading
from base64 import b64decode, b64encode

from bench.control_plane import BenchError
from stand_in.api import Object


class Etcd:
    """Each thread has a connection of its own."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._local = threading.local()

    def get(self, key: str) -> bytes:
        return b64decode(self._call("range", key=key.encode())["kvs"][0]["value"])

    def put(self, key: str, value: bytes) -> int:
        """Returns the revision, which the API server shows as the resourceVersion."""
        return int(self._call("put", key=key.encode(), value=value)["header"]["revision"])

    def delete(self, key: str) -> int:
        """Returns the revision."""
        return int(self._call("deleterange", key=key.encode())["header"]["revision"])

    def _call(self, verb: str, **fields: bytes) -> Object:
        if not hasattr(self._local, "connection"):
            self._local.connection = http.client.HTTPConnection(self._address, timeout=120)
        connection: http.client.HTTPConnection = self._local.connection
        body = json.dumps({name: b64encode(value).decode() for name, value in fields.items()})
        connection.request("POST", f"/v3/kv/{verb}", body.encode())
        response = connection.getresponse()
        reply = response.read()
        if response.status != 200:
            raise BenchError(f"etcd refused a {verb}: {reply.decode(errors='replace')}")
        result: Object = json.loads(reply)
        return result
