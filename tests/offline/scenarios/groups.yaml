# Which objects are node groups, and their bounds.

- shows: Every scaled kind is a group in either version, but not a MachineDeployment's MachineSet.
  groups:
    a: {max: 1}
    b: {max: 1, kind: MachineSet}
    c: {max: 1, kind: MachinePool}
    d: {max: 1, api: cluster.x-k8s.io/v1beta1}
  workloads: {web: {pending: 9, cpu: 4}}
  scale-up: {a: 1, b: 1, c: 1, d: 1}
  sql:
    SELECT node_group FROM node_groups ORDER BY 1:
      [MachineDeployment/fleet/a, MachineDeployment/fleet/d, MachinePool/fleet/c, MachineSet/fleet/b]

- shows: A maximum of zero or none is no group, a fixed size is one, and a missing minimum is zero.
  groups:
    zero: {max: 0}
    unmarked: {min: false, max: false}
    fixed: {min: 1, max: 1, nodes: {f1: {}}}
    open: {min: false}
  groups-found: [fixed, open]
  faults: {}

- shows: Bad bounds are a fault of that group alone.
  groups:
    words: {max: ten}
    fraction: {max: 2.5}
    negative: {min: -1}
    crossed: {min: 5, max: 2}
    min-only: {min: 1, max: false}
    good: {}
  workloads: {web: {pending: 1}}
  scale-up: {good: 1}
  warnings: [cluster-api-autoscaler-node-group-max-size, ten]
  faults: {words: invalid-bounds, fraction: invalid-bounds, negative: invalid-bounds,
           crossed: invalid-bounds, min-only: invalid-bounds}

- shows: A group grows to its maximum and no further, and one above it is left alone.
  groups: {a: {max: 3, nodes: {a1: {}}}}
  workloads: {busy: {running: {a1: 1}, cpu: 4}, web: {pending: 5, cpu: 4}}
  scale-up: {a: 2}
  sql:
    SELECT verdict, reason, count(*) FROM pod_verdicts GROUP BY 1, 2:
      [scale-up pending-pods 2, unhelpable max-size 3]
  then:
    - groups: {a: {replicas: 4}}
      scale-up: {}

- shows: One pass adds no more than max-nodes-per-scaleup to a group.
  flags: [--max-nodes-per-scaleup=2]
  groups: {a: {}}
  workloads: {web: {pending: 5, cpu: 4}}
  scale-up: {a: 2}
  verdicts: {web: [scale-up a pending-pods, unhelpable a max-nodes-per-scale-up]}

- shows: A group that is paused, being deleted or without replicas does not grow.
  groups:
    paused: {annotations: {cluster.x-k8s.io/paused: ""}}
    deleting: {raw: {metadata: {deletionTimestamp: "2026-03-01T11:00:00Z"}}}
  objects:
    unsized:
      apiVersion: cluster.x-k8s.io/v1beta2
      kind: MachineSet
      metadata:
        name: unsized
        namespace: fleet
        annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "3"}
      spec: {clusterName: prod}
  workloads: {web: {pending: 1}}
  scale-up: {}
  faults: {paused: group-paused, deleting: group-deleting, unsized: no-target-size}
  then:
    - groups: {paused: {annotations: null}}
      scale-up: {paused: 1}

- shows: A group whose Cluster is paused does not grow.
  groups:
    a: {raw: {status: {conditions: &paused [{type: Paused, status: "True"}]}}}
    older: {api: cluster.x-k8s.io/v1beta1, raw: {status: {v1beta2: {conditions: *paused}}}}
  workloads: {web: {pending: 1}}
  scale-up: {}
  faults: {a: group-paused, older: group-paused}
  then:
    - groups: {a: {raw: {status: {conditions: [{type: Paused, status: "False"}]}}}}
      scale-up: {a: 1}

- shows: The parts of a discovery spec must all hold, and any one spec is enough.
  groups:
    a: {labels: {team: x}}
    b: {labels: {team: z}}
    c: {labels: {team: x}, cluster: test}
    d: {labels: {team: x}, namespace: lab}
  groups-found: [a, b, c, d]
  warnings: [several Clusters, "--node-group-auto-discovery=clusterapi:"]
  then:
    - flags: ["--node-group-auto-discovery=clusterapi:namespace=fleet,clusterName=prod,team=x"]
      groups-found: [a]
      warnings: []
    - flags:
        - --node-group-auto-discovery=clusterapi:namespace=lab
        - --node-group-auto-discovery=clusterapi:clusterName=test
      groups-found: [c, d]
    - flags: ["--node-group-auto-discovery=clusterapi:team=nobody"]
      workloads: {web: {pending: 1}}
      verdicts: {web: unhelpable - no-node-groups}
      warnings: [found no node group]

- shows: The cluster's name may come from a label.
  flags: ["--node-group-auto-discovery=clusterapi:clusterName=prod"]
  groups:
    a: {cluster: "", labels: {cluster.x-k8s.io/cluster-name: prod}}
    b: {cluster: test, labels: {cluster.x-k8s.io/cluster-name: prod}}
  groups-found: [a]

- shows: CAPI_GROUP moves the API group and the annotations with it.
  groups: {usual: {}, moved: {api: cluster.example.com/v1beta1}}
  workloads: {web: {pending: 1}}
  groups-found: [usual]
  then:
    - env: {CAPI_GROUP: cluster.example.com}
      groups-found: [moved]
      scale-up: {moved: 1}

- shows: A group's options override the flags, and one that cannot be read is ignored.
  flags: [--max-node-provision-time=20m]
  groups:
    a: {options: {maxnodeprovisiontime: 1H30M, maxnodestartuptime: 90s}}
    b: {options: {maxnodeprovisiontime: soon}}
  warnings: [soon]
  sql:
    SELECT name, provision_seconds, startup_seconds FROM node_groups ORDER BY 1:
      [a 5400 90, b 1200 900]
