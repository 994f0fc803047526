"""TLS, proxies and redirects: a token goes to the server that was named, and nowhere else."""
import pytest

from support.server_http import Reply
from support.server_mock import IDENTITY, MockApiServer, Tunnel


@pytest.fixture
def named_server(client, certificates):
    """Its certificate is for api.localhost, and not for its address."""
    with MockApiServer(certificates.serving("named-server"), client.TOKEN) as started:
        yield started


def assert_distrusted(client, server, cluster):
    result = client.reconcile(cluster=cluster, status=1)
    assert "certificate" in result.stderr
    assert server.requests == [] and client.runs() == ["failed"]


def test_wrong_authority(client, server, certificates):
    assert_distrusted(client, server,
                      {"certificate-authority-data": certificates.inline("other-ca.crt")})


def test_no_authority_means_the_systems(client, server):
    assert_distrusted(client, server, {"certificate-authority-data": None})


def test_wrong_name(client, named_server):
    assert_distrusted(client, named_server, {"server": named_server.url})


def test_tls_server_name(client, named_server):
    client.reconcile(cluster={"server": named_server.url, "tls-server-name": "api.localhost"})
    assert client.runs() == ["ok"]


def test_wrong_tls_server_name(client, server):
    assert_distrusted(client, server, {"tls-server-name": "other.localhost"})


def test_authority_may_be_one_of_a_bundle(client, certificates):
    client.write("conf/ca.crt", certificates.text("other-ca.crt") + certificates.text("ca.crt"))
    client.reconcile(cluster={"certificate-authority-data": None,
                              "certificate-authority": "ca.crt"})
    assert client.runs() == ["ok"]


def test_verification_can_be_turned_off(client, named_server):
    client.reconcile(cluster={"server": named_server.url, "certificate-authority-data": None,
                              "insecure-skip-tls-verify": True})
    assert client.runs() == ["ok"]


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_proxy_url_beats_no_proxy(client, server, scheme):
    with Tunnel(scheme, server) as tunnel:
        client.reconcile(cluster={"proxy-url": tunnel.url}, env={"no_proxy": "*"})
    assert tunnel.asked_for == {f"127.0.0.1:{server.port}"}


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_proxy_resolves_the_servers_name(client, named_server, scheme):
    address = f"api.localhost:{named_server.port}"
    with Tunnel(scheme, named_server) as tunnel:
        client.reconcile(cluster={"server": f"https://{address}", "proxy-url": tunnel.url})
    assert tunnel.asked_for == {address}


def test_proxy_is_asked_for_the_address_and_not_the_tls_server_name(client, named_server):
    with Tunnel("http", named_server) as tunnel:
        client.reconcile(cluster={"server": named_server.url, "proxy-url": tunnel.url,
                                  "tls-server-name": "api.localhost"})
    assert tunnel.asked_for == {f"127.0.0.1:{named_server.port}"}


def test_loopback_ignores_the_environments_proxy(client, server):
    with Tunnel("http", server) as tunnel:
        client.reconcile(env={"https_proxy": tunnel.url, "HTTPS_PROXY": tunnel.url})
    assert tunnel.asked_for == set()


def test_token_is_not_sent_through_a_proxy_in_the_clear(client, server):
    with MockApiServer(None) as proxy:
        client.reconcile(cluster={"server": f"http://127.0.0.1:{server.port}",
                                  "proxy-url": proxy.url}, status=1)
    assert proxy.tokens_seen() == {None}


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_redirect_is_not_followed(client, server, certificates, status):
    with MockApiServer(certificates.serving("server"), client.TOKEN) as elsewhere:
        server.on("GET", IDENTITY, Reply(status, headers={"Location": elsewhere.url + IDENTITY}))
        assert f"HTTP {status}" in client.reconcile(status=1).stderr
    assert elsewhere.requests == []


def test_each_cluster_gets_only_its_own_token(client, server, certificates):
    with MockApiServer(certificates.serving("server"), "secret-management") as management:
        client.write("management", client.config({"server": management.url},
                                                 {"token": "secret-management"}))
        client.reconcile("--cloud-config=management")
    assert (server.tokens_seen(), management.tokens_seen()) == ({client.TOKEN},
                                                                {"secret-management"})
    assert management.seen("GET", "/machines") and not server.seen("GET", "/machines")
