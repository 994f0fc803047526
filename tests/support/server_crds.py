"""The CRDs that a control plane is given: the real ones where they are at hand, or else bare ones.

A bare CRD has the real names, versions and subresources, and takes any fields.
"""
import json
import os
from pathlib import Path

from support.program import ROOT

NAMED = os.environ.get("PLIMSOLL_CRDS")
CRDS = Path(NAMED or ROOT.parent / "shared" / "crds")
ARE_BARE = NAMED == "" or (NAMED is None and not CRDS.is_dir())

CLUSTER_API = CRDS / "cluster-api-v1beta2"
CLUSTER_API_V1BETA1 = CRDS / "cluster-api-v1beta1"
OPENSHIFT = CRDS / "openshift"
EXAMPLE_INFRASTRUCTURE = ROOT / "tools" / "crds"

GROUP_KINDS = ("MachineDeployment", "MachinePool", "MachineSet")
BARE = {  # the API group, its versions with the stored one last, and its kinds
    CLUSTER_API: ("cluster.x-k8s.io", ["v1beta1", "v1beta2"], ["Cluster", "Machine", *GROUP_KINDS]),
    CLUSTER_API_V1BETA1: ("cluster.x-k8s.io", ["v1beta1"], ["Cluster", "Machine", *GROUP_KINDS]),
    OPENSHIFT: ("machine.openshift.io", ["v1beta1"], ["Machine", "MachineSet"])}

ANY_OBJECT = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
SCALE = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}


def bare_crd(api_group, kind, versions, *, schema=ANY_OBJECT, subresources=None, labels=None):
    plural = f"{kind.lower()}s"
    return json.dumps({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{api_group}", "labels": labels},
        "spec": {"group": api_group, "names": {"kind": kind, "plural": plural},
                 "scope": "Namespaced",
                 "versions": [{"name": name, "served": True, "storage": name == versions[-1],
                               "schema": {"openAPIV3Schema": schema}, "subresources": subresources}
                              for name in versions]}})


def crds_in(folder):
    """The text of each, by its plural."""
    if not (ARE_BARE and folder in BARE):
        return {path.stem: path.read_text() for path in sorted(folder.glob("*.yaml"))}
    api_group, versions, kinds = BARE[folder]
    return {f"{kind.lower()}s": bare_crd(api_group, kind, versions, subresources={
        "status": {}, "scale": SCALE if kind in GROUP_KINDS else None}) for kind in kinds}
