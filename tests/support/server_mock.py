"""A mock API server with an empty cluster, the certificates for it, and proxies to reach it by."""
import base64
import json
import select
import socket
import ssl
import subprocess
from socketserver import StreamRequestHandler

from support.server_http import Handler, Reply, ScriptedServer, refusal

IDENTITY = "/api/v1/namespaces/kube-system"  # the first request of every pass
CLUSTER_API = "cluster.x-k8s.io/v1beta2"

DOCUMENTS = {
    IDENTITY: {"kind": "Namespace", "metadata": {"name": "kube-system", "uid": "mock-cluster"}},
    "/apis/cluster.x-k8s.io": {"kind": "APIGroup", "preferredVersion": {"version": "v1beta2"},
                               "versions": [{"version": "v1beta2"}]},
    f"/apis/{CLUSTER_API}": {"kind": "APIResourceList", "groupVersion": CLUSTER_API, "resources": [
        {"name": f"{kind.lower()}s", "kind": kind} for kind in ("Machine", "MachineSet")]},
}


def listing(items=(), **metadata):
    return Reply(200, {"apiVersion": "v1", "kind": "List", "items": list(items),
                       "metadata": {"resourceVersion": "1"} | metadata})


class MockApiServer(ScriptedServer):
    """Lets in the tokens in `tokens`, and any client certificate that its TLS accepts."""

    def __init__(self, tls, *tokens):
        super().__init__(tls)
        self.tokens = set(tokens)
        self.lease = None

    def usual_answer(self, request):
        if request.token not in self.tokens and not request.client_name:
            return refusal(401, "Unauthorized")
        if request.path in DOCUMENTS:
            return Reply(200, DOCUMENTS[request.path])
        if "/leases" in request.path:
            self.lease = json.loads(request.body) if request.body else self.lease
            return Reply(200, self.lease) if self.lease else refusal(404, "not found")
        if request.method != "GET":  # an Event, or the status
            return Reply(200, request.body)
        is_list = "limit" in request.query or request.is_probe
        return listing() if is_list else refusal(404, "not found")

    def tokens_seen(self):
        return {request.token for request in self.requests}


class Certificates:
    """NAME.crt and NAME.key in one folder. "ca" has signed all but "other-ca"."""

    def __init__(self, folder):
        self.folder = folder
        self._make("ca")
        self._make("other-ca")
        leaf = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        self._make("server", *leaf, "-addext", "subjectAltName=IP:127.0.0.1")
        self._make("named-server", *leaf, "-addext", "subjectAltName=DNS:api.localhost")
        self._make("client", *leaf)

    def _make(self, name, *flags):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}",
                        "-keyout", f"{name}.key", "-out", f"{name}.crt", *flags],
                       cwd=self.folder, check=True, capture_output=True)

    def text(self, file):
        return (self.folder / file).read_text()

    def inline(self, file):
        return base64.b64encode(self.text(file).encode()).decode()

    def serving(self, name):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.folder / "ca.crt")
        context.load_cert_chain(self.folder / f"{name}.crt", self.folder / f"{name}.key")
        context.verify_mode = ssl.CERT_OPTIONAL
        return context


class ConnectHandler(Handler):
    def do_CONNECT(self):
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.server.owner.relay(self.connection, self.path)


class SocksHandler(StreamRequestHandler):
    IPV4 = 1

    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        host = socket.inet_ntoa(read(4)) if read(4)[3] == self.IPV4 else read(read(1)[0]).decode()
        port = int.from_bytes(read(2), "big")
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        self.server.owner.relay(self.connection, f"{host}:{port}")


class Tunnel(ScriptedServer):
    """An "http" or "socks5" proxy. It notes what was asked for, but leads only to one server."""

    def __init__(self, scheme, server):
        super().__init__(handler={"http": ConnectHandler, "socks5": SocksHandler}[scheme])
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        self.asked_for = set()
        self._server = server

    def relay(self, client, address):
        self.asked_for.add(address)
        with socket.create_connection(("127.0.0.1", self._server.port)) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (server if source is client else client).sendall(data)
