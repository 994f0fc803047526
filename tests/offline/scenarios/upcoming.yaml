# Nodes on their way, and the clock of each.

- shows: Nothing is ordered twice at any stage of a node's arrival.
  groups: {a: {}}
  workloads: {web: {pending: 2, cpu: 4}}
  scale-up: {a: 2}
  then:
    - groups: {a: {replicas: 2}}
      scale-up: {}
      verdicts: {web: fits a fits-upcoming-node}
    - groups: {a: {node: {created: 1m}, nodes: {a1: {registered: false}, a2: {registered: false}}}}
      scale-up: {}
    - groups: {a: {nodes: {a1: {registered: true, ready: false}}}}
      scale-up: {}
    - groups: {a: {nodes: {a1: {ready: true}}}}
      scale-up: {}
      verdicts: {web: [fits a fits-node, fits a fits-upcoming-node]}

- shows: A dry run's plan is no upcoming node.
  groups: {a: {}}
  workloads: {web: {pending: 2, cpu: 4}}
  then:
    - workloads: {web: {pending: 3}}
      scale-up: {a: 3}

- shows: On an empty database, a target that is not yet filled covers its share of the pods.
  groups: {a: {replicas: 2}}
  workloads: {web: {pending: 5, cpu: 2}}
  scale-up: {a: 1}
  sql:
    SELECT verdict, count(*) FROM pod_verdicts GROUP BY 1: [fits 4, scale-up 1]

- shows: An unfilled target is upcoming for the provision time, from the pass that first saw it.
  groups: {a: {replicas: 1}}
  workloads: {web: {pending: 1, cpu: 4}}
  then:
    - at: 14m59s
      sql: {SELECT upcoming FROM group_health: 1}
    - at: 15m1s
      sql: {SELECT upcoming FROM group_health: 0}

- shows: A later increase does not renew the clock of an earlier one.
  groups: {a: {replicas: 1}}
  then:
    - at: 10m
      groups: {a: {replicas: 3}}
      sql: {SELECT upcoming FROM group_health: 3}
    - at: 16m
      sql: {SELECT upcoming FROM group_health: 2}

- shows: On an empty database, each Machine's clock runs from its creation.
  groups:
    a:
      node: {registered: false}
      nodes: {young: {created: -14m}, old: {created: -16m}}
    patient:
      options: {maxnodeprovisiontime: 1h}
      nodes: {slow: {registered: false, created: -50m}}
  sql: {"SELECT upcoming, unregistered FROM group_health ORDER BY node_group": [1 1, 1 0]}

- shows: A Machine that has failed or is being deleted is not upcoming.
  groups:
    v1beta1:
      api: cluster.x-k8s.io/v1beta1
      nodes:
        f1: {registered: false, created: -1m, machine: {status: {phase: Failed, failureMessage: quota}}}
    v1beta2:
      nodes:
        f2: {registered: false, created: -1m, machine: {status: {deprecated: {v1beta1: {failureMessage: quota}}}}}
    leaving: {nodes: {d1: {registered: false, created: -1m, deleted: -10s}}}
  sql:
    SELECT machine, state FROM instances ORDER BY 1: [d1 deleting, f1 failed, f2 failed]
    SELECT sum(upcoming) FROM group_health: 0

- shows: A Node that has registered but not started is upcoming, until the startup time is over.
  groups:
    a:
      node: {created: -5m}
      nodes:
        not-ready: {ready: false}
        tainted: {taints: ["startup-taint.cluster-autoscaler.kubernetes.io/cni:NoSchedule"]}
        no-driver: {labels: {cluster-api/accelerator: a100}}
  workloads: {web: {pending: 3, cpu: 4}}
  scale-up: {}
  verdicts: {web: fits a fits-upcoming-node}
  then:
    - at: 11m
      sql: {"SELECT ready, unready, upcoming FROM group_health": 0 3 0}

- shows: The extra Machine of a rollout adds no room.
  groups: {a: {replicas: 1, nodes: {old: {}, surge: {registered: false, created: -1m}}}}
  workloads: {busy: {running: {old: 1}, cpu: 4}, web: {pending: 1}}
  scale-up: {a: 1}

- shows: A node on its way helps only pods that suit it.
  groups: {a: {replicas: 1}, b: {capacity: {cpu: 4, memory: 16Gi, labels: tier=ml}}}
  workloads: {web: {pending: 1}, trainer: {pending: 1, cpu: 4, selector: {tier: ml}}}
  scale-up: {b: 1}
  verdicts: {web: fits a fits-upcoming-node}

- shows: Pods that could go anywhere leave a choosy pod the node that was ordered for it.
  groups:
    a: {replicas: 1, capacity: {cpu: 4, memory: 16Gi, labels: tier=ml}}
    b: {replicas: 1}
  workloads: {anywhere: {pending: 1, cpu: 4}, choosy: {pending: 1, cpu: 3, selector: {tier: ml}}}
  scale-up: {}

- shows: A node with the GPU label is starting until it offers its GPUs, and refutes none.
  groups:
    a:
      capacity: &gpu {cpu: 4, memory: 16Gi, gpu-count: 1, gpu-type: nvidia.com/gpu}
      nodes: {a1: {created: 0, labels: {cluster-api/accelerator: a100}}}
  workloads: &trainer {trainer: {pending: 1, requests: {nvidia.com/gpu: 1}}}
  <<: &awaits-its-gpu
    plan: []
    health: {a: {ready: 0, upcoming: 1}}
    verdicts: {trainer: fits a fits-upcoming-node}
    node-verdicts: {a1: kept starting}
    templates: {a: {nvidia.com/gpu: 1 upstream-annotation used}}
  then:
    - at: 5m
      groups: {a: {nodes: {a1: {capacity: {nvidia.com/gpu: 1}}}}}
      verdicts: {trainer: fits a fits-node}

- shows: A node of a group that declares GPUs is starting while it offers none, up to the startup time.
  groups: {a: {capacity: *gpu, nodes: {a1: {created: 0}}}}
  workloads: *trainer
  <<: *awaits-its-gpu
  then:
    - at: 14m
      <<: *awaits-its-gpu
    - at: 16m
      health: {a: {upcoming: 0}}

- shows: A starting node is one domain of a spread, and not a second one beside its copy.
  groups: {a: {}}
  workloads: {web: {pending: 8, cpu: 1, spread: host}}
  scale-up: {a: 2}
  then:
    - groups: {a: {nodes: {a1: {ready: false, created: 1m}, a2: {ready: false, created: 1m}}}}
      scale-up: {}

- shows: A group whose GPUs are known only from its nodes waits for a new node to offer them.
  groups:
    a: {capacity: {}, nodes: {a1: {capacity: {nvidia.com/gpu: 1}}}}
    b: {capacity: {cpu: 16, memory: 64Gi, gpu-count: 1, gpu-type: nvidia.com/gpu}}
  workloads: {train: {pending: 1, running: {a1: 1}, requests: {nvidia.com/gpu: 1}}}
  scale-up: {a: 1}
  then:
    - at: 3m
      groups: {a: {nodes: {a2: {created: 3m}}}}
      scale-up: {}
