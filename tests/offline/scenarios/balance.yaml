# Sharing an order among similar groups. The priority map makes `a` the winner throughout.

- shows: With the flag, groups that differ only in zone share the order.
  flags: [--expander=priority]
  priorities: &a-wins {1: [/a$]}
  groups: {a: {zone: east}, b: {zone: west}, c: {zone: north}}
  workloads: &six {web: {pending: 6, cpu: 3}}
  scale-up: {a: 6}
  then:
    - flags: &balanced [--expander=priority, --balance-similar-node-groups]
      scale-up: {a: 2, b: 2, c: 2}

- shows: Each new node goes to the smallest group, even if the winner gets none.
  flags: *balanced
  priorities: *a-wins
  groups: {a: {replicas: 3}, b: {replicas: 1}, c: {}}
  workloads: {web: {pending: 7, cpu: 3}}
  scale-up: {b: 1, c: 2}

- shows: A group takes its share only up to its maximum.
  flags: *balanced
  priorities: *a-wins
  groups: {a: {max: 1}, b: {}}
  workloads: *six
  scale-up: {a: 1, b: 5}

- shows: Memory may differ by one and a half percent and CPU not at all, and the field is recorded.
  flags: *balanced
  priorities: *a-wins
  groups:
    a: {capacity: {cpu: 4, memory: 16000Mi}}
    close: {capacity: {cpu: 4, memory: 15800Mi}}
    far: {capacity: {cpu: 4, memory: 15700Mi}}
    faster: {capacity: {cpu: 4010m, memory: 16000Mi}}
  workloads: *six
  scale-up: {a: 3, close: 3}
  sql:
    SELECT similar, field FROM group_similarity ORDER BY other_group: [1 -, 0 memory, 0 cpu]
  then:
    - flags: [--expander=priority, --balance-similar-node-groups, --memory-difference-ratio=0.02]
      scale-up: {a: 2, close: 2, far: 2}

- shows: Allocatable may differ by five percent.
  flags: *balanced
  priorities: *a-wins
  groups:
    a: {nodes: {a1: {}}}
    close: {nodes: {c1: {allocatable: {cpu: 3850m}}}}
    far: {nodes: {f1: {allocatable: {cpu: 3750m}}}}
  workloads: {web: {running: {a1: 1, c1: 1, f1: 1}, pending: 6, cpu: 3}}
  scale-up: {a: 3, close: 3}
  sql: {SELECT field FROM group_similarity WHERE NOT similar: "allocatable:cpu"}

- shows: A daemon that runs in one zone only makes the groups unlike.
  flags: *balanced
  priorities: *a-wins
  groups: {a: {zone: east}, b: {zone: west}}
  daemonsets: {relay: {cpu: 500m, memory: 1Mi, selector: {topology.kubernetes.io/zone: west}}}
  workloads: *six
  scale-up: {a: 6}
  sql: {SELECT field FROM group_similarity: "free:cpu"}

- shows: A label that differs makes groups unlike, unless a flag ignores it.
  flags: *balanced
  priorities: *a-wins
  groups: {a: {}, b: {capacity: {cpu: 4, memory: 16Gi, labels: rack=7}}}
  workloads: *six
  scale-up: {a: 6}
  sql: {SELECT field FROM group_similarity: "label:rack"}
  then:
    - flags: [--expander=priority, --balance-similar-node-groups, --balancing-ignore-label=rack]
      scale-up: {a: 3, b: 3}

- shows: A balancing label replaces every other test.
  flags: [--expander=priority, --balance-similar-node-groups, --balancing-label=pool]
  priorities: *a-wins
  groups:
    a: {capacity: {cpu: 4, memory: 16Gi, labels: pool=web}}
    larger: {capacity: {cpu: 5, memory: 32Gi, labels: "pool=web,rack=7"}}
    twin: {capacity: {cpu: 4, memory: 16Gi, labels: pool=batch}}
  workloads: *six
  scale-up: {a: 3, larger: 3}

- shows: A similar group gets no share if the pods cannot run there.
  flags: *balanced
  priorities: *a-wins
  groups:
    a: {zone: east}
    b: {zone: west}
    tainted: {zone: east, capacity: {cpu: 4, memory: 16Gi, taints: "reserved:NoSchedule"}}
  workloads: {web: {pending: 6, cpu: 3, selector: {topology.kubernetes.io/zone: east}}}
  scale-up: {a: 6}

- shows: A similar group gets no share while it is backed off.
  flags: *balanced
  priorities: *a-wins
  groups: {a: {}, b: {}, c: {nodes: {c1: {failed: out of stock, created: -1m}}}}
  workloads: *six
  scale-up: {a: 3, b: 3}

- shows: Similar groups that have failed these pods do not get the nodes of one that has not.
  flags: [--balance-similar-node-groups, --max-node-provision-time=45m]
  groups: {a: {zone: east}, b: {zone: west}, c: {zone: north, nodes: {c1: {}}}}
  workloads: {busy: {running: {c1: 1}, cpu: 4}, web: {pending: 1}}
  scale-up: {a: 1}
  then:
    - groups: {a: {replicas: 1}}
    - {at: 47m, scale-up: {b: 1}}
    - groups: {a: {replicas: 0}, b: {replicas: 1}}
    - {at: 94m, scale-up: {c: 1}}

- shows: Pods of two priorities that fill balanced nodes exactly get no more in the next pass.
  flags: [--balance-similar-node-groups]
  groups: {a: {zone: east}, b: {zone: west}}
  workloads: {big: {pending: 2, cpu: 3}, small: {pending: 2, cpu: 1, priority: 100}}
  scale-up: {a: 1, b: 1}
  then:
    - groups: {a: {replicas: 1}, b: {replicas: 1}}
      scale-up: {}

- shows: Labels that name a node, or vary within a group, do not tell groups apart.
  flags: [--balance-similar-node-groups]
  groups:
    a: {nodes: {a1: {labels: {rack: r1, lvm/node: a1}}, a2: {labels: {rack: r2, lvm/node: a2}}}}
    b: {nodes: {b1: {labels: {rack: r3, lvm/node: b1}}, b2: {labels: {rack: r4, lvm/node: b2}}}}
  workloads: {web: {running: {a1: 1, a2: 1, b1: 1, b2: 1}, pending: 2, cpu: 4}}
  scale-up: {a: 1, b: 1}
