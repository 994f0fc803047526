# Kubelet features that a pod needs, and that a node declares.

- shows: The only node that declares a feature is not drained of a pod that needs it.
  groups:
    a: {nodes: {a1: &new {raw: {status: {declaredFeatures: [RestartAllContainersOnContainerExits]}}}}}
  nodes: {spare: {}}
  workloads:
    job:
      running: {a1: 1}
      spec: &restarts {initContainers: [{name: watcher, restartPolicyRules: [{action: RestartAllContainers}]}]}
  node-verdicts: {a1: kept no-room-elsewhere}
  says: {a1: needs the kubelet feature RestartAllContainersOnContainerExits}
  then:
    - nodes: {spare: *new}
      node-verdicts: {a1: unneeded pods-fit-elsewhere}

- shows: A user namespace needs a feature only on the host's network.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    both: {pending: 1, spec: {hostNetwork: true, hostUsers: false}}
    network: {pending: 1, spec: {hostNetwork: true}}
    users: {pending: 1, spec: {hostUsers: false}}
    restart: {pending: 1, spec: {initContainers: [{name: a, restartPolicyRules: [{action: Restart}]}]}}
  verdicts: {both: unhelpable a node-feature, network: &fits fits a fits-node, users: *fits, restart: *fits}

- shows: A group whose nodes declared the feature goes before one that never had a node.
  groups:
    old: {nodes: {o1: {}}}
    new: {capacity: {cpu: 16, memory: 64Gi}, nodes: {n1: *new}}
    untried: {}
  then:
    - groups: {old: {nodes: null}, new: {nodes: null}}
      workloads: {job: {pending: 1, spec: *restarts}}
      scale-up: {new: 1}

- shows: A group that never had a node is tried once for a feature, and remembers the answer.
  groups: {a: {}}
  workloads: {job: {pending: 1, spec: *restarts}}
  scale-up: {a: 1}
  says: {job: if its kubelet has the features that the pod needs}
  then:
    - at: 30m
      groups: {a: {nodes: {a1: {created: 1m}}}}
      verdicts: {job: unhelpable a node-feature}
    - groups: {a: {nodes: null}}
      verdicts: {job: unhelpable a node-feature}
