"""`plimsoll run`, started as a service manager would."""
import re
import signal
import urllib.error
import urllib.request

from support.server import wait_for


class Loop:
    """Stops it with SIGTERM at the end, and expects it to go cleanly."""

    def __init__(self, cluster, *flags, kubeconfig=None, names_command=True):
        words = cluster.words("run", "--address=127.0.0.1:0", *flags, kubeconfig=kubeconfig)
        self._plimsoll = cluster.plimsoll
        self._log = cluster.plimsoll.folder / "loop.log"
        with self._log.open("w") as log:
            self.process = cluster.plimsoll.start(
                *words[0 if names_command else 1:], stdout=log, stderr=log)

    def __enter__(self):
        try:
            self.port = self.await_log(r"health-check on 127.0.0.1 port (\d+)")[1]
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, kind, *_):
        try:
            if self.process.returncode is None:
                self.process.send_signal(signal.SIGTERM)
                assert self.process.wait(60) == 0 or kind, self.log()
        finally:
            self.process.kill()

    def log(self):
        return self._log.read_text()

    def until(self, condition, what):
        def check():
            has_ended = self.process.poll() is not None
            result = condition()
            assert result or not has_ended, self.log()
            return result
        return wait_for(check, what)

    def await_log(self, pattern):
        return self.until(lambda: re.search(pattern, self.log()), pattern)

    def count(self, status="ok"):
        return self._plimsoll.rows("SELECT count(*) FROM runs WHERE status = ?", status)[0][0]

    def await_passes(self, count=1, status="ok"):
        wanted = self.count(status) + count
        self.until(lambda: self.count(status) >= wanted, f"{count} more passes")

    def get(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            reply = opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=60)
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, reply.read().decode()
