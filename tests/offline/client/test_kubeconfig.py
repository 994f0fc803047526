"""Where a kubeconfig is found, how several merge, and what a bad one says."""
import json

import pytest


def test_flag_beats_variable_beats_home(client, server):
    for name in ("flag", "variable", ".kube/config"):
        server.tokens.add(f"secret-{name}")
        client.write(name, client.config(user={"token": f"secret-{name}"}))
    for flags, env, expected in [(["--kubeconfig=flag"], {"KUBECONFIG": "variable"}, "flag"),
                                 ([], {"KUBECONFIG": "variable"}, "variable"),
                                 ([], {"KUBECONFIG": ""}, ".kube/config"),
                                 ([], {}, ".kube/config")]:
        server.requests.clear()
        client.run(*flags, env=env)
        assert server.tokens_seen() == {f"secret-{expected}"}


def test_json_will_do(client):
    client.write("config", json.dumps(client.config(), indent="\t"))
    client.run("--kubeconfig=config")
    assert client.runs() == ["ok"]


def test_nulls_and_unknown_fields_as_kubectl_writes_them(client):
    client.write("empty", "apiVersion: v1\nclusters: null\ncontexts: null\ncurrent-context: \"\"\n"
                          "kind: Config\npreferences: {}\nusers: null\n")
    client.write("config", client.config({"disable-compression": True, "extensions": [
        {"name": "cluster_info", "extension": {"provider": "minikube"}}]}))
    client.run(env={"KUBECONFIG": "empty:config"})
    assert client.runs() == ["ok"]


def test_context_flag(client, server):
    config = client.config(user={"token": "secret-wrong"})
    config["users"].append({"name": "other", "user": {"token": client.TOKEN}})
    config["contexts"].append({"name": "other", "context": {"cluster": "mock", "user": "other"}})
    client.write("config", config)
    client.run("--kubeconfig=config", "--context=other")
    assert server.tokens_seen() == {client.TOKEN}


def test_list_merges_files_and_passes_over_gaps(client, server):
    config = client.config(user={"tokenFile": "token"})
    client.write("users/token", client.TOKEN)
    client.write("users/config", {"users": config.pop("users")})
    client.write("rest/config", config)
    client.write("blank", "")
    client.run(env={"KUBECONFIG": ":absent:blank:rest/config::users/config:"})
    assert server.tokens_seen() == {client.TOKEN}


def test_first_file_in_the_list_wins_an_entry_whole(client, server):
    client.write("first", client.config())
    client.write("second", client.config(user={"token": "secret-wrong", "as": "someone-else"})
                 | {"current-context": "absent"})
    client.run(env={"KUBECONFIG": "first:second"})
    assert server.tokens_seen() == {client.TOKEN}
    assert "Impersonate-User" not in server.requests[0].headers
    assert '"absent"' in client.run(env={"KUBECONFIG": "second:first"}, status=2).stderr


@pytest.mark.parametrize("suffix, path", [("/", "/api/"), ("/k8s/c-1", "/k8s/c-1/api/"),
                                          ("/k8s/c-1/", "/k8s/c-1/api/")])
def test_server_address_may_have_a_path(client, server, suffix, path):
    server.tokens.clear()
    client.reconcile(cluster={"server": server.url + suffix}, status=1)
    assert server.requests[0].path.startswith(path)


def assert_bad_input(client, server, result, *words):
    for word in words:
        assert word in result.stderr
    assert server.requests == [] and client.runs() == []


@pytest.mark.parametrize("flags, env, words", [
    ([], {}, ["no kubeconfig", "--kubeconfig"]),
    (["--kubeconfig=absent"], {}, ["absent", "No such file"]),
    (["--kubeconfig=."], {}, ["directory"]),
    ([], {"KUBECONFIG": "absent:gone"}, ["$KUBECONFIG", "absent:gone"]),
    (["--kubeconfig=good", "--context=typo"], {}, ["good", '"typo"', "main"]),
    (["--kubeconfig=good", "--cloud-config=absent"], {}, ["--cloud-config", "absent"]),
    (["--kubeconfig=good", "--clusterapi-cloud-config-authoritative"], {}, ["not in a pod"]),
])
def test_nothing_to_connect_with(client, server, flags, env, words):
    client.write("good", client.config())
    assert_bad_input(client, server, client.run(*flags, env=env, status=2), *words)


@pytest.mark.parametrize("text, words", [
    ("users:\n- name: me\n  user: {token: secret-a\nclusters: []\n", ["line 4"]),
    ("users:\n- name: me\n  user:\n\ttoken: secret-a\n", ["line 4"]),
    ('{"users": [{"name": "me",\n "user": {"token": secret-a}}]}', ["line 2"]),
    ("clusters: 7\n", ["clusters", "list"]),
    ("contexts: [{name: a, context: {cluster: [b]}}]\n", ["contexts[0].context.cluster"]),
    ("kind: Config\n", ["current-context", "--context"]),
    ("current-context: a\ncontexts: [{name: a}, {name: a}]\n", ["two contexts", '"a"']),
    ("current-context: a\ncontexts: [{name: a, context: {cluster: b}}]\n", ['no cluster "b"']),
    ("secret-a\n", []),
])
def test_malformed_file(client, server, text, words):
    client.write("broken.yaml", text)
    result = client.run("--kubeconfig=broken.yaml", status=2)
    assert_bad_input(client, server, result, "broken.yaml", *words)


@pytest.mark.parametrize("cluster, words", [
    ({"server": None}, ['cluster "mock"', "server is not set"]),
    ({"server": "ftp://127.0.0.1"}, ["https://"]),
    ({"server": "https://127.0.0.1:port"}, ["not a URL"]),
    ({"certificate-authority-data": "%%%"}, ['cluster "mock"', "-data is not base64"]),
    ({"certificate-authority-data": "aGVsbG8="}, ['cluster "mock"', "PEM"]),
    ({"certificate-authority-data": None, "certificate-authority": "absent.crt"},
     ['cluster "mock"', "conf/absent.crt", "No such file"]),
    ({"insecure-skip-tls-verify": True}, ['cluster "mock"', "contradicts"]),
    ({"insecure-skip-tls-verify": "maybe"}, ['cluster "mock"', "insecure-skip-tls-verify"]),
    ({"proxy-url": "gopher://me:secret-a@127.0.0.1"}, ['cluster "mock"', "proxy-url"]),
])
def test_bad_cluster(client, server, cluster, words):
    result = client.reconcile(cluster=cluster, status=2)
    assert_bad_input(client, server, result, "conf/kubeconfig", *words)


PLUGIN = {"apiVersion": "client.authentication.k8s.io/v1", "command": "true"}


@pytest.mark.parametrize("user, words", [
    ({"token": ["secret-a"]}, ['user "me"', "token"]),
    ({"token": "secret-a\nX-Other: b"}, ["one line"]),
    ({"tokenFile": "absent"}, ["conf/absent", "No such file"]),
    ({"client-key-data": "secret-a"}, ['user "me"', "client-key-data"]),
    ({"username": "me", "password": "secret-a"}, ['user "me"', "username is not supported"]),
    ({"auth-provider": {"name": "oidc", "config": {"id-token": "secret-a"}}},
     ['user "me"', "auth-provider is not supported"]),
    ({"token": "secret-a", "as": "a\nb"}, ['user "me"', "control characters"]),
    ({"exec": PLUGIN | {"command": None}}, ['user "me"', "exec.command"]),
    ({"exec": PLUGIN | {"apiVersion": "v1"}}, ['user "me"', "exec.apiVersion"]),
    ({"exec": PLUGIN | {"interactiveMode": "Always"}}, ['user "me"', "exec.interactiveMode"]),
    ({"exec": PLUGIN | {"env": [{"value": "secret-a"}]}}, ['user "me"', "exec.env[0]"]),
    ({"exec": PLUGIN | {"command": "./absent", "installHint": "Ask for it."}},
     ["absent", "No such file", "Ask for it."]),
])
def test_bad_user(client, server, user, words):
    result = client.reconcile(user=user, status=2)
    assert_bad_input(client, server, result, "conf/kubeconfig", *words)
