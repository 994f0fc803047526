"""A real control plane whose machines are those of a fake GCE."""
from support.live_fleet import Fleet
from support.objects import gce

DISCOVERY = "--node-group-auto-discovery=mig:namePrefix=pool-,max=10"


class GceFleet(Fleet):
    """Every group whose name starts with "pool-" is discovered."""

    def __init__(self, plane, plimsoll, cloud):
        super().__init__(plane, plimsoll)
        self.cloud = cloud
        self.step = self._step
        self.flags += ("--cloud-provider=gce", f"--gce-endpoint={cloud.url}/compute/v1", DISCOVERY)
        plimsoll.env["GCE_METADATA_HOST"] = f"127.0.0.1:{cloud.port}"

    def add_mig(self, name, *instances, **options):
        """Its instances run, and are nodes."""
        mig = self.cloud.add_mig(name, **options)
        for instance in instances:
            mig.add(instance)
            self._register(instance, mig)
        return mig

    def _register(self, name, mig):
        zone = mig.zone
        template = self.cloud.templates[mig.resource["instanceTemplate"].rpartition("/")[2]]
        labels = {"kubernetes.io/hostname": name,
                  "node.kubernetes.io/instance-type": template["properties"]["machineType"],
                  "topology.kubernetes.io/region": zone.rpartition("-")[0],
                  "topology.kubernetes.io/zone": zone, "topology.gke.io/zone": zone}
        capacity = {"cpu": "1", "memory": "16Gi", "pods": "110"}
        self.api.create({
            "apiVersion": "v1", "kind": "Node", "spec": {"providerID": gce.provider_id(name, zone)},
            "metadata": {"name": name, "labels": labels},
            "status": {"capacity": capacity, "allocatable": capacity,
                       "conditions": [{"type": "Ready", "status": "True"}]}})

    def _step(self):
        """Plays the cloud, the kubelets and the controller that deletes nodes."""
        self.cloud.step()
        running = {name: mig for mig in self.cloud.migs.values()
                   for name, each in mig.instances.items() if each["currentAction"] == "NONE"}
        nodes = self.nodes()
        for name in running.keys() - nodes.keys():
            self._register(name, running[name])
        for name in nodes.keys() - running.keys():
            self.api.delete(nodes[name])
        self.stand_in.step_pods()

    def faults(self):
        return {node_group.rpartition("/")[2]: reason for node_group, reason in self.plimsoll.rows(
            "SELECT node_group, reason FROM group_faults WHERE last_run IS NULL")}

    def targets(self):
        return {node_group.rpartition("/")[2]: size for node_group, size in self.plimsoll.rows(
            "SELECT node_group, target_size FROM node_groups")}
