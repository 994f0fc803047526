"""A scriptable HTTP server on loopback: the base of the mock API server and the faulty proxy."""
import json
import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from urllib.parse import parse_qsl, urlsplit

HANG_UP = object()  # in place of a Reply: close the connection with no answer


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes
    client_name: str | None  # the common name of the client's certificate
    at: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def is_watch(self):
        return "watch" in self.query

    @property
    def is_probe(self):
        return self.query.get("resourceVersion") == "0"

    @property
    def token(self):
        return self.headers.get("Authorization", "").removeprefix("Bearer ") or None


@dataclass
class Reply:
    status: int
    body: bytes | dict | Iterator = b""  # an iterator is streamed, and may give HANG_UP
    headers: dict = field(default_factory=dict)


def refusal(status, message="refused by the test", **headers):
    body = {"apiVersion": "v1", "kind": "Status", "code": status, "message": message}
    return Reply(status, body, {key.replace("_", "-"): value for key, value in headers.items()})


@dataclass
class Rule:
    matches: object
    answer: object
    times: float


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.owner.dispatch(
            Request(self.command, self.path, self.headers, body, self.client_name()))
        if reply is HANG_UP:
            self.close_connection = True
        elif isinstance(reply.body, Iterator):
            self.send_head(reply, {"Transfer-Encoding": "chunked"})
            self.send_chunks(reply.body)
        else:
            data = json.dumps(reply.body).encode() if isinstance(reply.body, dict) else reply.body
            self.send_head(reply, {"Content-Length": len(data)})
            self.wfile.write(data)

    do_GET = do_PATCH = do_POST = do_PUT = do_DELETE = serve

    def send_head(self, reply, framing):
        self.send_response_only(reply.status)
        usual = {"Date": self.date_time_string(), "Content-Type": "application/json"}
        for key, value in (usual | framing | reply.headers).items():
            self.send_header(key, value)
        self.end_headers()

    def send_chunks(self, chunks):
        for chunk in chain(filter(None, chunks), [b""]):
            if chunk is HANG_UP:
                self.close_connection = True
                return
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def client_name(self):
        certificate = getattr(self.connection, "getpeercert", dict)()
        return certificate and dict(part[0] for part in certificate["subject"])["commonName"]

    def log_message(self, *_):
        pass


class Listener(ThreadingHTTPServer):
    request_queue_size = 64  # Over HTTP/1.1, a pass opens a connection for each kind at once.

    def finish_request(self, connection, address):
        try:
            if self.owner.tls:
                connection = self.owner.tls.wrap_socket(connection, server_side=True)
            with connection:
                super().finish_request(connection, address)
        except (OSError, HTTPException):
            pass  # Clients here refuse certificates, time out and are killed, all on purpose.


class ScriptedServer:
    """Answers with `usual_answer`, except where a rule from `on` says otherwise."""

    def __init__(self, tls=None, handler=Handler):
        self.tls = tls
        self.requests = []
        self.closing = threading.Event()
        self._rules = []
        self._lock = threading.Lock()
        self._listener = Listener(("127.0.0.1", 0), handler)
        self._listener.owner = self
        self.port = self._listener.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._listener.shutdown()
        self._listener.server_close()

    def on(self, method, path_end, answer, times=float("inf"), when=lambda request: True):
        """`answer` is a Reply, HANG_UP, or a function from the Request to one of those."""
        def matches(request):
            return request.method == method and request.path.endswith(path_end) and when(request)
        self._rules.append(Rule(matches, answer, times))

    def forget_rules(self):
        self._rules.clear()

    def seen(self, method, path_end=""):
        return [each for each in self.requests
                if each.method == method and each.path.endswith(path_end)]

    def dispatch(self, request):
        answer = self._choose_answer(request)
        return answer(request) if callable(answer) else answer

    def _choose_answer(self, request):
        with self._lock:
            self.requests.append(request)
            for rule in self._rules:
                if rule.times and rule.matches(request):
                    rule.times -= 1
                    return rule.answer
        return self.usual_answer

    def usual_answer(self, request):
        raise NotImplementedError


class FaultyProxy(ScriptedServer):
    """Stands in front of a real API server, and passes on whatever no rule catches."""

    def __init__(self, api):
        super().__init__()
        self._api = api

    def forward(self, request):
        response = self._api.send(request.method, request.target, request.body or None,
                                  request.headers.get("Content-Type", "application/json"),
                                  request.headers["Accept"])
        body = iter(response.read1, b"") if request.is_watch else response.read()
        return Reply(response.status, body, {"Content-Type": response.headers["Content-Type"]})

    usual_answer = forward

    def before(self, method, path_end, interfere, **options):
        """Calls `interfere` just before the first such request is passed on."""
        def answer(request):
            interfere()
            return self.forward(request)
        self.on(method, path_end, answer, times=1, **options)

    def lose_replies(self, method, path_end, instead=HANG_UP, **options):
        def answer(request):
            self.forward(request)
            return instead
        self.on(method, path_end, answer, **options)

    def hold(self, method, path_end, **options):
        """Never answers the first such request, nor passes it on. Returns a queue that gets it."""
        held = queue.Queue()

        def answer(request):
            held.put(request)
            self.closing.wait()
            return HANG_UP
        self.on(method, path_end, answer, times=1, **options)
        return held
