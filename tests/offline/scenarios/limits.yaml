# Limits on the whole cluster, and the minimum of a group.

- shows: The node limit counts nodes in no group, and those on their way.
  flags: [--max-nodes-total=4]
  groups: {a: {replicas: 2, nodes: {a1: {}}}}
  nodes: {loner: {}}
  workloads: {web: {running: {a1: 1, loner: 1}, pending: 5, cpu: 4}}
  scale-up: {a: 1}
  verdicts: {web: [fits a fits-upcoming-node, scale-up a pending-pods, unhelpable a cluster-limit]}

- shows: A node that is starting counts once.
  flags: [--max-nodes-total=2]
  groups: {a: {nodes: {a1: {created: -1m, ready: false}}}}
  workloads: {web: {pending: 5, cpu: 4}}
  scale-up: {a: 1}

- shows: A node that is starting counts, though it is a surge beyond the target.
  flags: [--max-nodes-total=2]
  groups: {a: {replicas: 1, nodes: {a1: {}, a2: {created: -1m, ready: false}}}}
  workloads: {web: {pending: 5, cpu: 4}}
  scale-up: {}

- shows: The groups of one pass share the limit.
  flags: [--max-nodes-total=3, --expander=priority]
  priorities: {2: [/a$], 1: [/b$]}
  groups: {a: {max: 2}, b: {}}
  workloads: {web: {pending: 6, cpu: 4}}
  scale-up: {a: 2, b: 1}

- shows: Cores and memory are counted by capacity, and may be used to the last.
  flags: ["--cores-total=0:12"]
  groups: {a: {nodes: {a1: {allocatable: {cpu: 3, memory: 10Gi}}}}}
  workloads: {web: {running: {a1: 1}, pending: 6, cpu: 3}}
  scale-up: {a: 2}
  says: {web: --cores-total}
  then:
    - flags: ["--memory-total=0:47"]
      scale-up: {a: 1}
      says: {web: --memory-total}

- shows: A smaller group serves when the favourite's node would break a limit.
  flags: ["--cores-total=0:6", --expander=least-nodes]
  groups: {big: {capacity: {cpu: 8, memory: 16Gi}}, small: {capacity: {cpu: 2, memory: 16Gi}}}
  workloads: {web: {pending: 2, cpu: 2}}
  scale-up: {small: 2}

- shows: A GPU limit binds only nodes of its type.
  flags: ["--gpu-total=a100:0:5"]
  groups:
    a100: {capacity: &gpus {cpu: 4, memory: 16Gi, gpu-count: 2, gpu-type: nvidia.com/gpu, labels: cluster-api/accelerator=a100}}
    t4: {capacity: {<<: *gpus, labels: cluster-api/accelerator=t4}}
  workloads:
    trainer: {pending: 4, requests: {nvidia.com/gpu: 2}, selector: {cluster-api/accelerator: a100}}
    server: {pending: 4, requests: {nvidia.com/gpu: 2}, selector: {cluster-api/accelerator: t4}}
  scale-up: {a100: 2, t4: 4}

- shows: A virtual kubelet is outside the limits on resources.
  flags: ["--cores-total=0:8"]
  groups: {a: {}}
  nodes: {virtual: {labels: {type: virtual-kubelet}, capacity: {cpu: 1000}, taints: ["virtual:NoSchedule"]}}
  workloads: {web: {pending: 3, cpu: 4}}
  scale-up: {a: 2}

- shows: The least cores or memory stop removals, and order nothing.
  flags: [--scale-down-unneeded-time=0s, "--cores-total=8:100"]
  groups: {a: {nodes: {a1: {}, a2: {}, a3: {}}}}
  scale-down: {a: -1}
  sql: {"SELECT reason, count(*) FROM node_verdicts GROUP BY 1": [cluster-limit 2, empty 1]}
  then:
    - flags: [--scale-down-unneeded-time=0s, "--memory-total=100:1000"]
      plan: []

- shows: The least GPUs keep a GPU node and no other.
  flags: [--scale-down-unneeded-time=0s, "--gpu-total=a100:1:8"]
  groups:
    a: {nodes: {a1: {}}}
    gpu: {nodes: {g1: {capacity: {nvidia.com/gpu: 1}, labels: {cluster-api/accelerator: a100}}}}
  scale-down: [a1]
  node-verdicts: {g1: unneeded cluster-limit}

- shows: A cluster above its limit loses no node that it needs.
  flags: [--scale-down-unneeded-time=0s, --max-nodes-total=1]
  groups: {a: {nodes: {a1: {}, a2: {}}}}
  workloads: {web: {running: {a1: 3, a2: 3}}}
  plan: []

- shows: A group below its minimum is raised only with the flag, and within the cluster's limits.
  groups: {a: {min: 3}}
  plan: []
  then:
    - flags: [--enforce-node-group-min-size]
      plan: scale-up a - 3 below-minimum
    - flags: [--enforce-node-group-min-size, --max-nodes-total=2]
      plan: scale-up a - 2 below-minimum

- shows: Nodes for the minimum and nodes for pods are the same nodes.
  flags: [--enforce-node-group-min-size]
  groups: {a: {min: 3}}
  workloads: {web: {pending: 2, cpu: 4}}
  scale-up: {a: 3}
  then:
    - workloads: {web: {pending: 5}}
      plan: scale-up a - 5 pending-pods

- shows: A node that outlasts its removal does not prop up a minimum.
  flags: [--scale-down-unneeded-time=0s, --cores-total=8:100]
  groups: {a: {nodes: {a1: {deleted: -1m}, a2: {}, a3: {}}}}
  plan: []
  node-verdicts: {a2: unneeded cluster-limit}

- shows: Waiting pods come before minimums when a limit leaves no room for both.
  flags: [--enforce-node-group-min-size, --max-nodes-total=2]
  groups: {a: {min: 2}, b: {capacity: {cpu: 4, memory: 16Gi, labels: tier=ml}}}
  workloads: {web: {pending: 1, selector: {tier: ml}}}
  scale-up: {a: 1, b: 1}
