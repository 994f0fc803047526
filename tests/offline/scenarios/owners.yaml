# Controllers of other projects that have the name of a built-in kind.

- shows: A pod of another project's DaemonSet is a daemon, though no such DaemonSet is read.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    proxy: {running: {a1: 1}, pending: 1, owner: DaemonSet, owner-api: &kruise apps.kruise.io/v1beta1}
  node-verdicts: {a1: unneeded empty}
  verdicts: {proxy: ignored - daemon-pod}

- shows: A pod of another project's StatefulSet may move.
  groups: {a: {nodes: {a1: {}}}}
  nodes: &spare {spare: {capacity: {cpu: 64, memory: 256Gi}}}
  workloads: {db: {running: {a1: 1}, owner: StatefulSet, owner-api: *kruise}}
  node-verdicts: {a1: &goes unneeded pods-fit-elsewhere}

- shows: Another project's Job is a custom controller, even beside a built-in Job of its name.
  groups: {a: {nodes: {a1: {}}}}
  nodes: *spare
  workloads: {train: {running: {a1: 1}, owner: Job, owner-api: batch.volcano.sh/v1alpha1}}
  objects: {job: {apiVersion: batch/v1, kind: Job, metadata: {name: train, namespace: default}}}
  node-verdicts: {a1: kept not-replicated}
  says: {a1: "a Job of batch.volcano.sh, which is not a built-in kind"}
  then:
    - objects: {job: null}
      workloads: {train: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "true"}}}
      node-verdicts: {a1: *goes}

- shows: The least replica count is not for another project's ReplicaSet.
  flags: [--min-replica-count=2]
  groups: {a: {nodes: {a1: {}}}}
  nodes: *spare
  workloads:
    web:
      running: {a1: 1}
      owner-api: apps.example/v1
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "true"}
  node-verdicts: {a1: *goes}

- shows: An owner without an apiVersion, or with that of an old release, is the built-in kind.
  groups: {a: {nodes: {a1: {}, a2: {}, a3: {}}}}
  nodes: *spare
  workloads:
    typed: {running: {a1: 1}, owner: StatefulSet, owner-api: false}
    old: {running: {a2: 1}, owner: DaemonSet, owner-api: extensions/v1beta1}
    web: {running: {a3: 1}, owner-api: false}
  objects: {set: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web, namespace: default}}}
  node-verdicts: {a1: kept controller-missing, a2: kept controller-missing, a3: *goes}

- shows: A Machine of another project's MachineSet is in no group, though one has that name.
  groups:
    a:
      kind: MachineSet
      nodes:
        a1: {}
        a2:
          machine:
            metadata: {ownerReferences: [{apiVersion: sets.example/v1, kind: MachineSet, name: a, controller: true}]}
  sql: {SELECT node FROM instances: a1}
