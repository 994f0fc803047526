"""A refusal by RBAC names the rule to add. The messages are in the words of a real server."""
import pytest

from support.doctor import advised_role
from support.server_http import refusal
from support.server_mock import IDENTITY


def advice_on(client, server, message):
    reply = refusal(403, message)
    reply.body["details"] = {"name": "web-1"}
    server.on("GET", IDENTITY, reply)
    return client.reconcile("--dry-run", status=1).stderr


@pytest.mark.parametrize("claim, namespace, rule", [
    ('create resource "pods/eviction" in API group "" in the namespace "shop"', None,
     {"apiGroups": [""], "resources": ["pods/eviction"], "verbs": ["create"]}),
    ('patch resource "machines" in API group "cluster.x-k8s.io" in the namespace "fleet"', "fleet",
     {"apiGroups": ["cluster.x-k8s.io"], "resources": ["machines"], "verbs": ["patch"]}),
    ('impersonate resource "users" in API group "" at the cluster scope', None,
     {"apiGroups": [""], "resources": ["users"], "verbs": ["impersonate"]})])
def test_the_rule_also_serves_for_the_next_object(client, server, claim, namespace, rule):
    refused = advice_on(client, server, f'it is forbidden: User "me" cannot {claim}')
    assert advised_role(refused) == (namespace, rule)


@pytest.mark.parametrize("message", [
    'admission webhook "policy" denied the request', 'User "me" cannot get resource "'])
def test_another_refusal_gets_no_rule(client, server, message):
    [line] = advice_on(client, server, message).splitlines()
    assert "HTTP 403: " + message.rstrip('"') in line
