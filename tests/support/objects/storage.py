"""Claims, volumes and storage classes. Their CSI driver is disk.example.com.

classes: NAME -> a patch for a class that waits for the first consumer
volumes: NAME ->
    class, size, mode       none, 10Gi, ReadWriteOnce
    claim                   the claim that it is bound to, which is made too. Otherwise it is free
    zone                    the zone that its node affinity requires
    attached                the node for which it has a VolumeAttachment
    raw                     a patch for the whole
claims: NAME -> class, size, mode and raw, for a claim that has no volume yet
"""
from .common import ZONE, check_keys, make_object, merge

DRIVER = "disk.example.com"
TERM_KEYS = {"class", "size", "mode"}


def terms_of(given):
    return {"storageClassName": given.get("class", ""), "volumeMode": "Filesystem",
            "accessModes": [given.get("mode", "ReadWriteOnce")]}


def size_of(given):
    return {"storage": given.get("size", "10Gi")}


def make_claim(name, given):
    return make_object("v1", "PersistentVolumeClaim", name, "default", status={"phase": "Pending"},
                       spec=terms_of(given) | {"resources": {"requests": size_of(given)}})


def class_objects(name, patch):
    yield merge(make_object("storage.k8s.io/v1", "StorageClass", name, provisioner=DRIVER,
                            volumeBindingMode="WaitForFirstConsumer"), patch)


def claim_objects(name, claim):
    check_keys(claim, TERM_KEYS | {"raw"})
    yield merge(make_claim(name, claim), claim.get("raw", {}))


def volume_objects(name, volume):
    check_keys(volume, TERM_KEYS | {"claim", "zone", "attached", "raw"})
    spec = terms_of(volume) | {"capacity": size_of(volume),
                               "csi": {"driver": DRIVER, "volumeHandle": name}}
    if "zone" in volume:
        in_zone = {"key": ZONE, "operator": "In", "values": [volume["zone"]]}
        terms = [{"matchExpressions": [in_zone]}]
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": terms}}
    if "claim" in volume:
        claim = merge(make_claim(volume["claim"], volume), {
            "metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
            "spec": {"volumeName": name}, "status": {"phase": "Bound"}})
        spec["claimRef"] = {key: claim["metadata"][key] for key in ("namespace", "name", "uid")}
        yield claim
    if "attached" in volume:
        yield make_object("storage.k8s.io/v1", "VolumeAttachment", f"csi-{name}", spec={
            "attacher": DRIVER, "nodeName": volume["attached"],
            "source": {"persistentVolumeName": name}})
    status = {"phase": "Bound" if "claim" in volume else "Available"}
    yield merge(make_object("v1", "PersistentVolume", name, spec=spec, status=status),
                volume.get("raw", {}))
