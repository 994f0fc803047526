import pytest
import yaml

from support.server_mock import Certificates, MockApiServer


class Client:
    """The program, and kubeconfigs that lead it to the mock server."""
    TOKEN = "secret-good"

    def __init__(self, plimsoll, server, certificates):
        self.plimsoll = plimsoll
        self.folder = plimsoll.folder
        self.cluster = {"server": server.url,
                        "certificate-authority-data": certificates.inline("ca.crt")}

    def config(self, cluster=None, user=None):
        """`cluster` changes the usual fields, with None to drop one. `user` replaces them."""
        fields = {key: value for key, value in (self.cluster | (cluster or {})).items()
                  if value is not None}
        return {"apiVersion": "v1", "kind": "Config", "current-context": "main",
                "clusters": [{"name": "mock", "cluster": fields}],
                "users": [{"name": "me", "user": {"token": self.TOKEN} if user is None else user}],
                "contexts": [{"name": "main", "context": {"cluster": "mock", "user": "me"}}]}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content))
        return path

    def run(self, *flags, **options):
        """Every secret in these tests starts with "secret-", and none may be shown or stored."""
        result = self.plimsoll.run("reconcile", *flags, **options)
        stored = b"".join(path.read_bytes() for path in self.folder.glob("plimsoll.db*"))
        for secret in ("secret-", "PRIVATE KEY"):
            assert secret not in result.stdout + result.stderr
            assert secret.encode() not in stored
        return result

    def reconcile(self, *flags, cluster=None, user=None, **options):
        """The kubeconfig is in conf/, which is not the working folder."""
        self.write("conf/kubeconfig", self.config(cluster, user))
        return self.run("--kubeconfig=conf/kubeconfig", *flags, **options)

    def runs(self):
        if not self.plimsoll.db.exists():
            return []
        return [row[0] for row in self.plimsoll.rows("SELECT status FROM runs ORDER BY run_id")]


@pytest.fixture(scope="package")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def server(certificates):
    with MockApiServer(certificates.serving("server"), Client.TOKEN) as started:
        yield started


@pytest.fixture
def client(plimsoll, server, certificates):
    return Client(plimsoll, server, certificates)
