# Unready nodes, and groups that are backed off.

- shows: More than three unready nodes, and more than 45 percent, stop all scaling.
  flags: [--scale-down-unneeded-time=0s]
  groups: {a: {nodes: {a1: {}}}}
  nodes: &four-down {n1: &down {ready: false}, n2: *down, n3: *down, n4: *down}
  workloads: &large {web: {pending: 2, cpu: 4}}
  plan: []
  verdicts: {web: [fits a fits-node, unhelpable a cluster-unhealthy]}
  node-verdicts: {a1: kept cluster-unhealthy}
  then:
    - nodes: {n4: null}
      scale-up: {a: 1}

- shows: Four unready nodes of nine leave the cluster healthy, and flags move both bounds.
  groups: {a: {}}
  nodes: {<<: *four-down, r1: &tiny {capacity: {cpu: 1}}, r2: *tiny, r3: *tiny, r4: *tiny, r5: *tiny}
  workloads: *large
  scale-up: {a: 2}
  then:
    - flags: [--max-total-unready-percentage=44]
      scale-up: {}
    - flags: [--max-total-unready-percentage=44, --ok-total-unready-count=4]
      scale-up: {a: 2}

- shows: Nodes that are still starting make nothing unhealthy.
  groups: {a: {node: {created: -1m}, nodes: *four-down}}
  workloads: {web: {pending: 5, cpu: 4}}
  scale-up: {a: 1}
  health: {a: {healthy: 1, unready: 0, upcoming: 4}}

- shows: An unhealthy group does not grow, and another does.
  flags: [--ok-total-unready-count=1]
  groups: {a: {nodes: {n1: *down, n2: *down}}, b: {max: 1}}
  nodes: {r1: *tiny, r2: *tiny, r3: *tiny}
  workloads: *large
  health: {a: {healthy: 0, unready: 2}}
  verdicts: {web: [scale-up b pending-pods, unhelpable a group-unhealthy, unhelpable b max-size]}

- shows: Disk pressure, no network or a startup taint make a Ready node unready, and a status taint does not.
  flags: [--startup-taint=booting, --status-taint=busy]
  groups:
    a:
      nodes:
        disk: {raw: {status: {conditions: [{type: Ready, status: "True"}, {type: DiskPressure, status: "True"}]}}}
        network: {taints: ["node.kubernetes.io/network-unavailable:NoSchedule"]}
        booting: {taints: ["booting:NoSchedule"]}
        busy: {taints: ["busy:NoSchedule"]}
  health: {a: {ready: 1, unready: 3}}

- shows: A create error backs a group off for five minutes, and another gets the pods in the same pass.
  flags: [--expander=priority]
  priorities: {2: [/a$], 1: [/b$]}
  groups: {a: {nodes: {a1: &failed {failed: out of stock, created: -1m}}}, b: {}}
  workloads: {web: {pending: 1}}
  plan: [remove-failed a a1 -1 create-error, scale-up b - 1 pending-pods]
  then:
    - at: 4m59s
      groups: {a: {nodes: null}, b: null}
      verdicts: {web: unhelpable a backoff}
      says: {web: out of stock}
    - at: 5m
      scale-up: {a: 1}

- shows: A backoff doubles with each failure after it, up to thirty minutes.
  groups: {a: {nodes: {a1: *failed}}}
  backoffs: {a: create-error 5m}
  then:
    - at: 10m
      groups: {a: {nodes: {a1: null, a2: *failed}}}
      backoffs: {a: create-error 20m}
    - at: 30m
      groups: {a: {nodes: {a2: null, a3: *failed}}}
      backoffs: {a: create-error 50m}
    - at: 1h
      groups: {a: {nodes: {a3: null, a4: *failed}}}
      backoffs: {a: create-error 1h30m}

- shows: A failure during a backoff renews it without doubling it.
  groups: {a: {nodes: {a1: *failed}}}
  then:
    - at: 2m
      groups: {a: {nodes: {a2: *failed}}}
      backoffs: {a: create-error 7m}

- shows: A failure is forgotten after three hours.
  groups: {a: {nodes: {a1: *failed}}}
  then:
    - at: 3h1m
      groups: {a: {nodes: {a1: null, a2: *failed}}}
      backoffs: {a: create-error 3h6m}

- shows: Flags set the first backoff and the longest.
  flags: [--initial-node-group-backoff-duration=2m, --max-node-group-backoff-duration=3m]
  groups: {a: {nodes: {a1: *failed}}}
  backoffs: {a: create-error 2m}
  then:
    - at: 10m
      groups: {a: {nodes: {a1: null, a2: *failed}}}
      backoffs: {a: create-error 13m}

- shows: A group that is backed off may still shrink.
  flags: [--scale-down-unneeded-time=0s]
  groups: {a: {nodes: {a1: {}, a2: *failed}}}
  plan: [remove-failed a a2 -1 create-error, scale-down a a1 -1 empty]

- shows: When every group has failed, the one that failed longest ago is tried again.
  flags: [--expander=priority]
  priorities: {2: [/a$], 1: [/b$]}
  groups: {a: {max: 0}, b: {nodes: {b1: *failed}}}
  workloads: {web: {pending: 1}}
  then:
    - groups: {a: {max: 10, nodes: {a1: *failed}}, b: {nodes: null}}
      scale-up: {}
    - at: 10m
      groups: {a: {nodes: null}}
      scale-up: {b: 1}

- shows: A node that registers and never gets ready backs its group off, and the next is tried.
  flags: [--expander=priority]
  priorities: {2: [/a$], 1: [/b$]}
  groups: {a: {nodes: {a1: {ready: false, created: 0}}}, b: {}}
  workloads: {web: {pending: 1}}
  plan: []
  then:
    - at: 14m
      backoffs: {}
    - at: 16m
      backoffs: {a: provision-timeout 21m}
      scale-up: {b: 1}

- shows: An old node that goes unready backs nothing off.
  groups: {a: {nodes: {a1: {}}}}
  then:
    - groups: {a: {nodes: {a1: {ready: false}}}}
      workloads: {web: {pending: 1}}
      backoffs: {}
      scale-up: {a: 1}
    - at: 17m
      backoffs: {}
