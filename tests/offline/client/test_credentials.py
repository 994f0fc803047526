"""Tokens, client certificates and exec plugins."""
import json

import pytest

from support.server_http import Reply, refusal
from support.server_mock import IDENTITY

V1 = "client.authentication.k8s.io/v1"


def client_names(server):
    return {request.client_name for request in server.requests}


def test_refused_token_is_sent_once(client, server):
    result = client.reconcile(user={"token": "secret-wrong"}, status=1)
    assert "get namespaces kube-system: HTTP 401" in result.stderr
    assert len(server.requests) == 1 and client.runs() == ["failed"]


@pytest.mark.parametrize("reply", [refusal(403, "who is secret-good?"),
                                   Reply(400, b"<pre>Authorization: Bearer secret-good</pre>")],
                         ids=["status", "page"])
def test_token_that_a_server_echoes_is_not_repeated(client, server, reply):
    server.on("GET", "/pods", reply)
    assert f"list pods: HTTP {reply.status}" in client.reconcile(status=1).stderr


def test_token_file_is_relative_to_the_kubeconfig_and_beats_a_token(client, server):
    client.write("conf/keys/token", f"{client.TOKEN}\n")
    client.reconcile(user={"tokenFile": "keys/token", "token": "secret-stale"})
    assert server.tokens_seen() == {client.TOKEN}


def test_token_file_is_read_again_on_401(client, server):
    token_file = client.write("conf/token", client.TOKEN)

    def rotate(request):
        server.tokens = {"secret-new"}
        token_file.write_text("secret-new")
        return server.usual_answer(request)
    server.on("GET", "/pods", rotate, times=1)
    client.reconcile(user={"tokenFile": str(token_file)})
    assert [each.token for each in server.seen("GET", "/pods")] == [client.TOKEN, "secret-new"]


def test_token_file_that_stays_wrong_is_given_up_on(client, server):
    client.write("conf/token", "secret-wrong")
    assert "401" in client.reconcile(user={"tokenFile": "token"}, status=1).stderr
    assert len(server.requests) == 2


def test_impersonation(client, server):
    client.reconcile(user={"token": client.TOKEN, "as": "robot", "as-groups": ["a", "b"]})
    for request in server.requests:
        assert request.headers["Impersonate-User"] == "robot"
        assert request.headers.get_all("Impersonate-Group") == ["a", "b"]


def test_certificate_inline(client, server, certificates):
    client.reconcile(user={"client-certificate-data": certificates.inline("client.crt"),
                           "client-key-data": certificates.inline("client.key")})
    assert client_names(server) == {"client"} and server.tokens_seen() == {None}


def test_certificates_by_relative_path(client, server, certificates):
    for name in ("ca.crt", "client.crt", "client.key"):
        client.write(f"pki/{name}", certificates.text(name))
    client.reconcile(
        cluster={"certificate-authority-data": None, "certificate-authority": "../pki/ca.crt"},
        user={"client-certificate": "../pki/client.crt", "client-key": "../pki/client.key"})
    assert client_names(server) == {"client"}


@pytest.mark.parametrize("key, cause", [(None, "together"), ("server.key", "key")])
def test_certificate_without_its_key(client, server, certificates, key, cause):
    result = client.reconcile(user={"client-certificate-data": certificates.inline("client.crt"),
                                    "client-key-data": key and certificates.inline(key)}, status=2)
    assert cause in result.stderr and "conf/kubeconfig" in result.stderr
    assert server.requests == [] and client.runs() == []


def plugin(client, script, **fields):
    """A user whose plugin, beside the kubeconfig, notes each call and then runs the script."""
    client.write("conf/plugin", f"#!/bin/sh\necho >>calls\n{script}\n").chmod(0o755)
    return {"exec": {"apiVersion": V1, "command": "./plugin"} | fields}


def answer(api_version=V1, **status):
    reply = {"apiVersion": api_version, "kind": "ExecCredential", "status": status}
    return f"printf %s '{json.dumps(reply)}'"


def calls(client):
    return (client.folder / "calls").read_text().count("\n")


@pytest.mark.parametrize("version", [V1, f"{V1}beta1"])
def test_plugin_runs_once_a_pass(client, server, version):
    script = answer(version, token=client.TOKEN, expirationTimestamp="2999-01-01T00:00:00Z")
    client.reconcile(user=plugin(client, script, apiVersion=version))
    assert server.tokens_seen() == {client.TOKEN} and calls(client) == 1


def test_plugin_is_found_on_path(client, server):
    client.reconcile(user={"exec": {"apiVersion": V1, "command": "sh",
                                    "args": ["-c", answer(token=client.TOKEN)]}})
    assert server.tokens_seen() == {client.TOKEN}


def test_plugin_gets_its_arguments_environment_and_cluster(client, server):
    script = 'printf "%s\\n" "$@" "$OWN" "$INHERITED" "$KUBERNETES_EXEC_INFO" >given\n'
    user = plugin(client, script + answer(token=client.TOKEN), args=["two words", "$HOME;*"],
                  env=[{"name": "OWN", "value": "secret-own"}], provideClusterInfo=True)
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}
    client.reconcile(user=user, cluster={"extensions": [extension]},
                     env={"OWN": "outer", "INHERITED": "secret-outer"})
    *given, request = (client.folder / "given").read_text().splitlines()
    assert given == ["two words", "$HOME;*", "secret-own", "secret-outer"]
    assert json.loads(request) == {"apiVersion": V1, "kind": "ExecCredential", "spec": {
        "interactive": False, "cluster": client.cluster | {"config": {"audience": "a"}}}}


def test_plugin_gives_a_certificate(client, server, certificates):
    client.reconcile(user=plugin(client, answer(
        clientCertificateData=certificates.text("client.crt"),
        clientKeyData=certificates.text("client.key"))))
    assert client_names(server) == {"client"}


def test_plugin_runs_again_when_its_token_has_expired(client, server):
    script = answer(token=client.TOKEN, expirationTimestamp="2001-01-01T00:00:00Z")
    client.reconcile(user=plugin(client, script))
    assert calls(client) == len(server.requests) > 1


def test_plugin_runs_again_on_401(client, server):
    script = (f"if [ -e again ]; then {answer(token=client.TOKEN)}; "
              f"else touch again; {answer(token='secret-stale')}; fi")
    client.reconcile(user=plugin(client, script))
    assert [each.token for each in server.seen("GET", IDENTITY)] == ["secret-stale", client.TOKEN]


@pytest.mark.parametrize("script, cause", [
    ("echo secret-a; echo please log in >&2; exit 3", "please log in"),
    ("exit 3", "status 3"),
    ("kill -TERM $$", "signal 15"),
    ("echo secret-a", "did not print an ExecCredential"),
    ("echo '{\"status\": {\"token\": secret-a'", "did not print an ExecCredential"),
    (answer(token="secret-a", expirationTimestamp="secret-b"), "did not print an ExecCredential"),
    (answer(f"{V1}beta1", token="secret-a"), f"apiVersion {V1}"),
    (answer(), "neither a token nor a certificate"),
    ("exec yes secret-a", "printed more than"),
])
def test_failing_plugin_is_a_failed_run(client, server, script, cause):
    result = client.reconcile(user=plugin(client, script), status=1)
    assert "exec plugin conf/" in result.stderr and cause in result.stderr
    assert server.requests == [] and client.runs() == ["failed"]
