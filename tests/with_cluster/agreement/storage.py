"""Random storage: classes, drivers and their limits, volumes, and claims in every state."""
from agreement.random_choices import present
from agreement.install import DELETING, uid_of
from agreement.nodes import (NODE_LABELS, NODE_NAMES, OLD_REGION, OLD_ZONE, REGION, REGIONS, ZONE,
                             make_node_terms)

STORAGE_V1 = "storage.k8s.io/v1"
PLAIN_DRIVER, MEASURED_DRIVER = "plain.csi.example", "measured.csi.example"
# A kind of volume that was once built in, and the driver that now counts it.
IN_TREE_PLUGIN, IN_TREE_DRIVER = "kubernetes.io/cinder", "cinder.csi.openstack.org"
# More such kinds, which only pods name here.
INLINE_DRIVERS = {"kubernetes.io/aws-ebs": "ebs.csi.aws.com",
                  "kubernetes.io/gce-pd": "pd.csi.storage.gke.io",
                  "kubernetes.io/azure-disk": "disk.csi.azure.com",
                  "kubernetes.io/portworx-volume": "pxd.portworx.com"}

PROVISIONERS = {"plain": PLAIN_DRIVER, "measured": MEASURED_DRIVER, "in-tree": IN_TREE_PLUGIN,
                "static": "kubernetes.io/no-provisioner", "immediate": PLAIN_DRIVER}
WAITING_CLASSES = ["plain", "measured", "measured", "in-tree", "static", "static", "static"]

ACCESS_MODES = [["ReadWriteOnce"]] * 5 + [["ReadWriteMany"], ["ReadWriteOnce", "ReadOnlyMany"],
                                          ["ReadWriteOncePod"], ["ReadWriteOncePod"]]
VOLUME_LABELS = {"speed": ["fast", "slow"]}
VOLUME_ZONES = {ZONE: ["a", "b", "a__c", "b__c"], OLD_ZONE: ["a", "a__b"], REGION: REGIONS,
                OLD_REGION: REGIONS}
BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"


def make_class(rng, name):
    def topology():
        return {"matchLabelExpressions": [{"key": key, "values": rng.some(NODE_LABELS[key], 2)}
                                          for key in rng.some([ZONE, REGION, "disk"], 2)]}
    # The API server refuses a term that is there twice.
    terms = {tuple(sorted(each["key"] for each in term["matchLabelExpressions"])): term
             for term in rng.several(topology, 0, 0, 1, 2)}
    return {"apiVersion": STORAGE_V1, "kind": "StorageClass", "metadata": {"name": name},
            "provisioner": PROVISIONERS[name], "allowedTopologies": list(terms.values()),
            "volumeBindingMode": "Immediate" if name == "immediate" else "WaitForFirstConsumer"}


def make_driver(name, reports_room):
    return {"apiVersion": STORAGE_V1, "kind": "CSIDriver", "metadata": {"name": name},
            "spec": {"storageCapacity": reports_room}}


def make_room(rng, name):
    return present(
        apiVersion=STORAGE_V1, kind="CSIStorageCapacity",
        metadata={"name": name, "namespace": "default"},
        storageClassName=rng.pick("measured", "measured", "measured", "plain"),
        nodeTopology=rng.maybe(0.9, lambda: rng.selector(NODE_LABELS)),
        capacity=rng.pick(None, "0", "2Gi", "4Gi", "1Ti"),
        maximumVolumeSize=rng.pick(None, None, "1Gi", "4Gi"))


def make_csi_node(rng, name):
    drivers = [present(name=driver, nodeID=name,
                       allocatable=rng.pick(None, *({"count": n} for n in (0, 1, 1, 2, 2, 3))))
               for driver in (PLAIN_DRIVER, MEASURED_DRIVER, IN_TREE_DRIVER) if rng.chance(0.8)]
    drivers += [{"name": driver, "nodeID": name, "allocatable": {"count": rng.pick(0, 1, 1, 2)}}
                for driver in INLINE_DRIVERS.values() if rng.chance(0.8)]
    migrated = {"storage.alpha.kubernetes.io/migrated-plugins":
                ",".join([IN_TREE_PLUGIN, *INLINE_DRIVERS])}
    return {"apiVersion": STORAGE_V1, "kind": "CSINode", "spec": {"drivers": drivers},
            "metadata": {"name": name, "annotations": migrated}}


def reference_to(claim, uid):
    metadata = claim["metadata"]
    return present(namespace=metadata["namespace"], name=metadata["name"], uid=uid)


class Storage:
    """Making a claim also makes the volume that its state calls for."""

    def __init__(self, rng, node_names):
        self.rng = rng
        self.claims, self.volumes, self.attachments = [], [], []
        self.settings = [
            *(make_class(rng, name) for name in PROVISIONERS),
            make_driver(PLAIN_DRIVER, False), make_driver(MEASURED_DRIVER, rng.chance(0.9)),
            *(make_room(rng, f"room-{index}") for index in range(5)),
            *(make_csi_node(rng, name) for name in node_names if rng.chance(0.8))]
        for _ in range(10):
            self._add_free_volume(rng.pick("static", "static", "static", "measured"))

    def add_claim(self, namespace, name):
        rng = self.rng
        claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
                 "metadata": {"name": name, "namespace": namespace, "annotations": {}},
                 "spec": self._terms() | present(
                     resources={"requests": {"storage": rng.pick("1Gi", "1Gi", "2Gi", "4Gi")}},
                     selector=rng.maybe(0.2, lambda: rng.selector(VOLUME_LABELS)))}
        self._set_class(claim, rng.choice(WAITING_CLASSES))
        states = {self._bind: 44, self._leave_waiting: 34, self._reserve: 8, self._select_node: 4,
                  self._make_unschedulable: 10}
        rng.choices(list(states), list(states.values()))[0](claim)
        self.claims.append(claim)
        return claim

    def attach_some(self, node_names):
        """Whether or not a pod there uses the volume. Now and then the volume has gone."""
        rng = self.rng
        for index, volume in enumerate(rng.choices(self.volumes, k=len(node_names) * 2)):
            driver = volume["spec"].get("csi", {"driver": IN_TREE_DRIVER})["driver"]
            name = rng.pick("gone", *[volume["metadata"]["name"]] * 9)
            self.attachments.append({
                "apiVersion": STORAGE_V1, "kind": "VolumeAttachment",
                "metadata": {"name": f"attachment-{index}"},
                "spec": {"attacher": rng.pick(PLAIN_DRIVER, *[driver] * 9),
                         "nodeName": rng.choice(node_names),
                         "source": {"persistentVolumeName": name}}})

    def _terms(self):
        return present(accessModes=self.rng.choice(ACCESS_MODES),
                       volumeMode="Block" if self.rng.chance(0.1) else None)

    def _set_class(self, item, name):
        if self.rng.chance(0.1):
            item["metadata"]["annotations"][CLASS_ANNOTATION] = name
        else:
            item["spec"]["storageClassName"] = name

    def _add_volume(self, class_name):
        rng, name = self.rng, f"volume-{len(self.volumes)}"
        # No two are of one size: the scheduler breaks such a tie at random.
        size = rng.pick(1024, 2048, 4096, 8192) + len(self.volumes)
        volume = {"apiVersion": "v1", "kind": "PersistentVolume",
                  "metadata": {"name": name, "labels": rng.labels(VOLUME_LABELS),
                               "annotations": {}},
                  "spec": self._terms() | {"capacity": {"storage": f"{size}Mi"}}}
        self._set_class(volume, class_name)
        self.volumes.append(volume)
        if rng.chance(0.1):
            volume["spec"] |= {"cinder": {"volumeID": name}, "accessModes": ["ReadWriteOnce"]}
            return volume
        handle = rng.pick(name, name, name, "shared")
        volume["spec"]["csi"] = {"driver": rng.pick(PLAIN_DRIVER, MEASURED_DRIVER),
                                 "volumeHandle": handle}
        if rng.chance(0.5):
            volume["spec"]["nodeAffinity"] = {"required": make_node_terms(rng)}
        if rng.chance(0.4):
            volume["metadata"]["labels"] |= rng.one_label(VOLUME_ZONES)
        return volume

    def _add_free_volume(self, class_name):
        volume = self._add_volume(class_name)
        volume["status"] = {"phase": self.rng.pick(*["Available"] * 8, "Pending", "Released")}
        if self.rng.chance(0.08):
            volume["metadata"] |= DELETING
        if "csi" in volume["spec"] and self.rng.chance(0.08):
            volume["spec"]["volumeAttributesClassName"] = "gold"
        return volume

    def _bind(self, claim):
        volume = self._add_volume(self.rng.choice(list(PROVISIONERS)))
        volume["spec"]["claimRef"] = reference_to(claim, uid_of(claim))
        claim["spec"]["volumeName"] = volume["metadata"]["name"]
        claim["metadata"]["annotations"][BIND_COMPLETED] = "yes"

    def _leave_waiting(self, claim):
        if self.rng.chance(0.05):
            claim["spec"]["volumeAttributesClassName"] = "gold"

    def _reserve(self, claim):
        """The reference may be to an earlier claim of the same name."""
        claim["metadata"]["annotations"].clear()
        claim["spec"]["storageClassName"] = name = self.rng.pick("static", "measured")
        uid = self.rng.pick(None, uid_of(claim), "an-earlier-claim")
        self._add_free_volume(name)["spec"]["claimRef"] = reference_to(claim, uid)

    def _select_node(self, claim):
        annotations = claim["metadata"]["annotations"]
        annotations["volume.kubernetes.io/selected-node"] = self.rng.choice(NODE_NAMES)

    def _make_unschedulable(self, claim):
        """Leaves it in one of the states in which no node will do."""
        flaw = self.rng.pick("class", "half-bound", "deleting", "lost", "no volume")
        if flaw == "class":
            claim["metadata"]["annotations"].clear()
            claim["spec"]["storageClassName"] = self.rng.pick("immediate", "unknown", "", None)
        elif flaw == "half-bound":
            claim["spec"]["volumeName"] = self._add_free_volume("static")["metadata"]["name"]
        elif flaw == "deleting":
            self._bind(claim)
            claim["metadata"] |= DELETING
        elif flaw == "lost":
            self._bind(claim)
            claim["status"] = {"phase": "Lost"}
        else:
            self._bind(claim)
            claim["spec"]["volumeName"] = "gone"


def make_disk(rng):
    """The source of a volume that a pod names itself, without a claim."""
    name, read_only = rng.pick("one", "one", "two"), {"readOnly": rng.chance(0.5)}
    return rng.pick(
        {"gcePersistentDisk": {"pdName": name} | read_only},
        {"awsElasticBlockStore": {"volumeID": f"vol-{name}"} | read_only},
        rng.pick({"cinder": {"volumeID": name}}, {"portworxVolume": {"volumeID": name}},
                 {"azureDisk": {"diskName": name, "diskURI": f"/subscriptions/s/{name}",
                                "kind": "Managed"}}),
        {"iscsi": {"iqn": f"iqn.2001-04.com.example:{name}", "lun": rng.pick(0, 1),
                   "targetPortal": "192.0.2.1"} | read_only},
        {"rbd": present(image=name, pool=rng.pick(None, "rbd", "other"),
                        monitors=rng.some(["192.0.2.1", "192.0.2.2"], 2)) | read_only})
