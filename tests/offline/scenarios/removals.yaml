# When an unneeded node goes, and what holds it back.

- shows: A node goes once it has been unneeded for ten minutes.
  groups: &one {a: {nodes: {a1: {}}}}
  timers: {unneeded: {a1: 10m}}
  then:
    - at: 9m59s
      plan: []
    - at: 10m
      plan: scale-down a a1 -1 empty

- shows: A break starts the clock again.
  groups: *one
  then:
    - at: 5m
      workloads: {busy: {running: {a1: 3}}}
      timers: {unneeded: {}}
    - workloads: {busy: null}
    - at: 15m
      plan: []
      timers: {unneeded: {a1: 16m}}

- shows: A pod that could move does not stop the clock.
  groups: *one
  nodes: &spare {spare: {capacity: {cpu: 64, memory: 256Gi}}}
  then:
    - at: 11m
      workloads: {web: {running: {a1: 1}}}
      plan: scale-down a a1 -1 pods-fit-elsewhere

- shows: A new node of the same name has a clock of its own.
  groups: *one
  then:
    - at: 11m
      groups: {a: {nodes: {a1: {created: 9m, raw: {metadata: {uid: another}}}}}}
      plan: []
      timers: {unneeded: {a1: 21m}}

- shows: An unready node waits twenty minutes.
  groups: {a: {nodes: {a1: {ready: false}}}}
  timers: {unready: {a1: 20m}, unneeded: {}}
  then:
    - at: 19m
      plan: []
    - at: 20m
      scale-down: [a1]
    - flags: [--scale-down-unready-enabled=false]
      plan: []
      node-verdicts: {a1: kept scale-down-disabled}

- shows: Both times come from the flags, unless the group has its own.
  flags: [--scale-down-unneeded-time=2m, --scale-down-unready-time=3m]
  groups:
    a: {nodes: {a1: {}, a2: {ready: false}}}
    b:
      options: {scaledownunneededtime: 1h, scaledownunreadytime: 2h}
      nodes: {b1: {}, b2: {ready: false}}
  timers: {unneeded: {a1: 2m, b1: 1h}, unready: {a2: 3m, b2: 2h}}
  then:
    - at: 30m
      scale-down: [a1, a2]

- shows: A group at its minimum keeps its nodes.
  groups: {a: {min: 1, nodes: {a1: {}}}}
  node-verdicts: {a1: kept min-size}

- shows: The removals of one pass together leave the minimum.
  flags: &at-once [--scale-down-unneeded-time=0s]
  groups: {a: {min: 2, nodes: &five {a1: {}, a2: {}, a3: {}, a4: {}, a5: {}}}}
  scale-down: {a: -3}
  sql: {"SELECT reason, count(*) FROM node_verdicts GROUP BY 1": [empty 3, min-size 2]}

- shows: A Machine that is being deleted does not count towards the minimum.
  flags: *at-once
  groups: {a: {min: 1, nodes: {a1: {}, a2: {deleted: -1m}}}}
  plan: []
  node-verdicts: {a1: kept min-size}

- shows: No more removals start than the parallelism allows.
  flags: [--scale-down-unneeded-time=0s, --max-scale-down-parallelism=2]
  groups: {a: {nodes: *five}}
  scale-down: {a: -2}
  sql: {"SELECT reason, count(*) FROM node_verdicts GROUP BY 1": [empty 2, parallelism 3]}

- shows: One node with pods is drained at a time, beside the empty ones.
  flags: *at-once
  groups: {a: {nodes: *five}}
  nodes: *spare
  workloads: {web: {running: {a1: 1, a2: 1, a3: 1}}}
  sql: {"SELECT reason, count(*) FROM decisions GROUP BY 1": [empty 2, pods-fit-elsewhere 1]}
  then:
    - flags: [--scale-down-unneeded-time=0s, --max-drain-parallelism=2]
      scale-down: {a: -4}

- shows: A pass that scales up removes nothing, unless the delay is local or zero.
  flags: *at-once
  groups: {a: {nodes: {a1: {}}}, big: {capacity: {cpu: 8, memory: 16Gi}}}
  workloads: {web: {pending: 1, cpu: 8}}
  plan: scale-up big - 1 pending-pods
  node-verdicts: {a1: unneeded cooldown}
  then:
    - flags: [--scale-down-unneeded-time=0s, --scale-down-delay-type-local]
      plan: &both [scale-up big - 1 pending-pods, scale-down a a1 -1 empty]
    - flags: [--scale-down-unneeded-time=0s, --scale-down-delay-after-add=0s]
      plan: *both

- shows: A dry run's plan starts no cooldown, and a hold stops no clock.
  groups: {a: {nodes: {a1: {}}}, big: {capacity: {cpu: 8, memory: 16Gi}}}
  then:
    - at: 9m
      workloads: {web: {pending: 1, cpu: 8}}
      scale-up: {big: 1}
    - at: 10m
      workloads: {web: null}
      timers: {cooldown: {}}
      scale-down: [a1]

- shows: A pod that no group can help holds no removal back.
  flags: *at-once
  groups: *one
  workloads: {huge: {pending: 1, cpu: 64}}
  scale-down: [a1]

- shows: A group with more Machines than its target is left to its controller.
  flags: *at-once
  groups: {a: {replicas: 1, nodes: {a1: {}, a2: {}}}, b: {nodes: {b1: {}}}}
  scale-down: [b1]
  node-verdicts: {a1: unneeded group-resizing}

- shows: A Machine that someone else has marked would go first, so no other is removed.
  flags: *at-once
  groups:
    a:
      nodes:
        a1: {}
        marked: {machine: {metadata: {annotations: {cluster.x-k8s.io/delete-machine: "yes"}}}}
  workloads: {busy: {running: {marked: 3}}}
  plan: []
  node-verdicts: {a1: unneeded other-machine-marked}
  then:
    - workloads: {busy: null}
      scale-down: [marked]

- shows: A marked Machine may move its pods to the empty nodes that it holds back.
  flags: *at-once
  groups:
    a:
      nodes:
        a1: {}
        marked: {machine: {metadata: {annotations: {cluster.x-k8s.io/delete-machine: "yes"}}}}
  workloads: {web: {running: {marked: 1}}}
  scale-down: [marked]

- shows: Someone else's mark holds the group, though the Machine also bears a decision of Plimsoll's.
  flags: *at-once
  groups:
    a:
      nodes:
        a1: {}
        marked:
          machine:
            metadata: {annotations: {cluster.x-k8s.io/delete-machine: "yes", plimsoll.io/decision: old}}
  workloads: {busy: {running: {marked: 3}}}
  plan: []
  node-verdicts: {a1: unneeded other-machine-marked}

- shows: A node that a mark holds for good takes the pods of one that can go.
  flags: *at-once
  groups:
    a:
      nodes:
        a1: {}
        marked: {machine: {metadata: {annotations: {cluster.x-k8s.io/delete-machine: "yes"}}}}
    b: {nodes: {b1: {}}}
  workloads: {busy: {running: {marked: 4}}, web: {running: {b1: 1}}}
  scale-down: [b1]

- shows: An AWSMachinePool keeps its nodes, since its cloud would choose which goes.
  flags: *at-once
  groups:
    pool:
      kind: MachinePool
      raw: {spec: {template: {spec: {infrastructureRef: {kind: AWSMachinePool, name: pool}}}}}
      nodes: {p1: {}, p2: {}}
  plan: []
  node-verdicts: {p1: kept no-machine}

- shows: Every kind of group can lose a node that has a Machine.
  flags: *at-once
  groups:
    set: {kind: MachineSet, nodes: {s1: {}}}
    pool: {kind: MachinePool, nodes: {p1: {}}}
    older: {api: cluster.x-k8s.io/v1beta1, nodes: {o1: {}}}
  scale-down: [s1, p1, o1]
  then:
    - flags: [--scale-down-unneeded-time=0s, --cloud-provider=openshift]
      groups: {shift: {api: openshift, nodes: {m1: {}}}}
      scale-down: [m1]
