# Groups that Plimsoll creates from a catalogue, and deletes again.

- shows: A candidate that wins is created and grown, and one that loses is only an option.
  flags: &on [--node-autoprovisioning-enabled, --machine-catalogue=types.csv]
  files: &types
    types.csv: |
      type,copy,template,cpu,memory
      twin,a,twin,4,16Gi
      large,a,large,16,64Gi
      huge,a,huge,64,256Gi
  groups: {a: {}}
  workloads: {web: {pending: 2, cpu: 8}}
  plan: [create-group own-large - 0 pending-pods, scale-up own-large - 1 pending-pods]
  steps: {own-large: [1 least-waste own-huge 0, 1 least-waste own-large 1]}
  templates: {own-large: {"label:node.kubernetes.io/instance-type": large upstream-annotation used}}
  sql:
    SELECT node_group FROM group_health UNION ALL SELECT node_group FROM group_sizes:
      [MachineDeployment/fleet/a, MachineDeployment/fleet/a]
  then:
    - flags: [--machine-catalogue=types.csv]
      groups-found: [a]
      verdicts: {web: unhelpable a insufficient-resource}

- shows: No group is created where one that exists does as well, nor for balance.
  flags: [--node-autoprovisioning-enabled, --machine-catalogue=types.csv, --balance-similar-node-groups,
          --balancing-label=kubernetes.io/os]
  files: *types
  groups: {a: {}}
  workloads: {web: {pending: 2, cpu: 4, memory: 16Gi}}
  plan: scale-up a - 2 pending-pods

- shows: A candidate has the taints of the group that it copies, which need not be scaled itself.
  flags: *on
  files: *types
  groups: {a: {max: false, min: false, capacity: {taints: "team=ml:NoSchedule"}}}
  workloads: {ml: {pending: 1, cpu: 32, tolerations: [team]}, web: {pending: 1}}
  scale-up: {own-huge: 1}
  verdicts:
    web: [unhelpable own-twin untolerated-taint, unhelpable own-large untolerated-taint,
          unhelpable own-huge untolerated-taint]

- shows: The count of groups bounds what one pass creates.
  flags: [--node-autoprovisioning-enabled, --machine-catalogue=types.csv, --max-autoprovisioned-node-group-count=1]
  files: *types
  groups: {a: {}}
  workloads:
    one: {pending: 1, cpu: 16, selector: {node.kubernetes.io/instance-type: large}}
    two: {pending: 1, selector: {node.kubernetes.io/instance-type: huge}}
  scale-up: {own-large: 1}
  says: {two: "it would have to be created, and --max-autoprovisioned-node-group-count is 1"}

- shows: Only a group that Plimsoll created, and that is wholly empty, is deleted.
  flags: *on
  files: *types
  groups:
    a: {}
    ours: {annotations: {plimsoll.io/created-as: ours}}
    cloned-by-hand: {annotations: {plimsoll.io/created-as: ours}}
    with-a-node: {annotations: {plimsoll.io/created-as: with-a-node}, nodes: {n1: {}}}
    emptying: {annotations: {plimsoll.io/created-as: emptying}, nodes: {n2: {deleted: -1m}}}
    ordered: {annotations: {plimsoll.io/created-as: ordered}, replicas: 1}
    with-a-minimum: {annotations: {plimsoll.io/created-as: with-a-minimum}, min: 1}
    wanted: {annotations: {plimsoll.io/created-as: wanted}, capacity: {cpu: 4, memory: 16Gi, labels: pool=wanted}}
  workloads: {web: {pending: 1, selector: {pool: wanted}}}
  plan: [delete-group ours - 0 empty-group, scale-up wanted - 1 pending-pods]
  then:
    - flags: []
      plan: scale-up wanted - 1 pending-pods

- shows: A row that cannot be offered stops no other.
  flags: *on
  files:
    types.csv: |
      type,copy,template,provider spec,cpu,memory
      lost,nowhere,lost,,16,64Gi
      mixed,a,,{size: xl},16,64Gi
      fine,a,fine,,32,64Gi
  groups: {a: {}}
  workloads: {web: {pending: 1, cpu: 8}}
  scale-up: {own-fine: 1}
  warnings: ["lost is not offered, as a copy of nowhere: there is no such group", has no providerSpec]

- shows: On GCE a candidate is an instance template in a zone.
  flags: *on
  files: {types.csv: "type,template,zone\nn1-standard-4,spare,us-central1-a\n"}
  migs: {a: {}, spare: {named: false, type: n1-standard-4}}
  workloads: {web: {pending: 1, cpu: 3}}
  plan: [create-group own-n1-standard-4 - 0 pending-pods, scale-up own-n1-standard-4 - 1 pending-pods]

- shows: A candidate has what its original's nodes show, but for their hardware.
  flags: *on
  files: *types
  groups: {a: {nodes: {a1: {created: -5m, labels: {pool: ml, nvidia.com/gpu.product: t4}, taints: ["team=ml:NoSchedule"]}}}}
  workloads:
    ml: {pending: 1, cpu: 32, selector: {pool: ml}, tolerations: [team]}
    web: {pending: 1, cpu: 32}
  scale-up: {own-huge: 1}
  says: {web: does not tolerate the taint team=ml}
  templates: {own-huge: {"label:pool": ml live-node used, "label:nvidia.com/gpu.product": []}}

- shows: An empty group stays while a pod that it suits sits out a delay.
  flags: [--node-autoprovisioning-enabled, --machine-catalogue=types.csv, --new-pod-scale-up-delay=2h]
  files: *types
  groups: {a: {}, ours: {annotations: {plimsoll.io/created-as: ours}}}
  workloads: {web: {pending: 1}}
  plan: []

- shows: No copy is offered of a group whose Cluster is paused.
  flags: *on
  files: *types
  groups: {a: {raw: {status: {conditions: [{type: Paused, status: "True"}]}}}}
  workloads: {web: {pending: 1, cpu: 8}}
  groups-found: [a]
  plan: []

- shows: No copy is offered of a paused group, nor one that discovery would miss.
  flags: *on
  files: *types
  groups: {a: {annotations: {cluster.x-k8s.io/paused: ""}}}
  groups-found: [a]
  warnings: [that group is paused or being deleted]
  then:
    - groups: {a: {annotations: null, labels: {app.kubernetes.io/instance: z}}}
      flags: [--node-autoprovisioning-enabled, --machine-catalogue=types.csv,
              "--node-group-auto-discovery=clusterapi:app.kubernetes.io/instance=z"]
      groups-found: [a]
      warnings: [discovery would not find it]
