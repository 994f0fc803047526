# Whether the pods of a node would find another.

- shows: A node stays until another has room for its pod.
  groups: &one {a: {nodes: {a1: {}}}}
  nodes: {spare: {}}
  workloads: {web: {running: {a1: 1}}, busy: {running: {spare: 1}, cpu: 3001m}}
  node-verdicts: {a1: &stays kept no-room-elsewhere}
  says: {a1: default/web-a1-0}
  then:
    - workloads: {busy: {cpu: 3}}
      node-verdicts: {a1: &goes unneeded pods-fit-elsewhere}

- shows: The pods of one node may scatter over several.
  groups: *one
  nodes: {left: {}, right: {}}
  workloads: {web: {running: {a1: 2, left: 3, right: 3}}}
  node-verdicts: {a1: *goes}

- shows: Two nodes cannot both count on the same room.
  groups: {a: {nodes: {a1: {}, a2: {}}}}
  nodes: {spare: {capacity: {cpu: 2}}}
  workloads: {small: {running: {a1: 1}, cpu: 1500m}, large: {running: {a2: 1}, cpu: 2}}
  node-verdicts: {a1: *goes, a2: *stays}

- shows: Of two nodes that could take each other's pods, only one goes.
  flags: [--max-drain-parallelism=2]
  groups: {a: {nodes: {a1: {}, a2: {}}}}
  workloads: {web: {running: {a1: 1, a2: 2}}}
  node-verdicts: {a1: *goes, a2: kept expects-pods}
  then:
    - at: 11m
      scale-down: [a1]

- shows: An empty node goes first, and takes no pods.
  groups: {a: {nodes: {a1: {}, a2: {}}}}
  workloads: {web: {running: {a1: 1}}}
  node-verdicts: {a1: *stays, a2: unneeded empty}

- shows: No pod moves to a node that is cordoned, unready, tainted or leaving.
  groups: {a: {nodes: {a1: {}, leaving: {deleted: -1m}}}}
  nodes:
    cordoned: {cordoned: true}
    unready: {ready: false, taints: ["node.kubernetes.io/not-ready:NoSchedule"]}
    tainted: {taints: ["reserved:NoSchedule"]}
  workloads: {web: {running: {a1: 1}}}
  node-verdicts: {a1: *stays}
  then:
    - workloads: {web: {tolerations: [reserved]}}
      node-verdicts: {a1: *goes}

- shows: A pod's selector, host port and anti-affinity all bind it in a drain.
  groups: {a: {nodes: {a1: {labels: {disk: ssd}}, a2: {}, a3: {}}}}
  nodes: {spare: {capacity: {cpu: 64}}}
  workloads:
    choosy: {running: {a1: 1}, selector: {disk: ssd}}
    ingress: {running: {a1: 1, a2: 1, a3: 1, spare: 1}, cpu: 100m, ports: [443]}
  node-verdicts: {a1: *stays, a2: *stays, a3: *stays}
  then:
    - workloads: {ingress: {ports: null, avoid: {ingress: host}}}
      node-verdicts: {a1: *stays, a2: *stays, a3: *stays}
    - workloads: {ingress: {avoid: null}}
      node-verdicts: {a1: *stays, a2: *goes, a3: *goes}

- shows: A pod that avoids its like by zone may move within its own zone.
  groups: {a: {zone: east, nodes: {a1: {}}}}
  nodes: {spare: {zone: east}}
  workloads: {db: {running: {a1: 1}, avoid: {db: zone}}}
  node-verdicts: {a1: *goes}

- shows: A pod moves only where its volume can follow, and is no rival for its own claim.
  groups: {a: {zone: east, nodes: {a1: {}}}}
  nodes: {spare: {zone: west}}
  volumes: {disk: {claim: data, zone: east, mode: ReadWriteOncePod}}
  workloads: {db: {running: {a1: 1}, claims: [data]}}
  node-verdicts: {a1: *stays}
  then:
    - nodes: {near: {zone: east}}
      node-verdicts: {a1: *goes}

- shows: A hostname spread lets a node go if it honours taints, or allows the skew.
  groups: *one
  nodes: {spare: {}}
  workloads: {web: {running: {a1: 1, spare: 1}, spread: {over: host, nodeTaintsPolicy: Honor}}}
  node-verdicts: {a1: *goes}
  then:
    - workloads: {web: {spread: {nodeTaintsPolicy: Ignore}}}
      node-verdicts: {a1: *stays}
    - workloads: {web: {spread: {maxSkew: 2}}}
      node-verdicts: {a1: *goes}

- shows: A waiting pod has the first call on free room.
  groups: {a: {nodes: {a1: {}}}}
  nodes: {spare: {labels: {disk: ssd}}}
  workloads: {web: {running: {a1: 1}}, choosy: {pending: 1, cpu: 4, selector: {disk: ssd}}}
  node-verdicts: {a1: *stays}

- shows: A moved pod may have the room of an expendable one.
  groups: *one
  nodes: {spare: {}}
  workloads: {web: {running: {a1: 1}}, filler: {running: {spare: 4}, priority: -11}}
  node-verdicts: {a1: *goes}

- shows: A daemon that tolerates every taint keeps no node.
  groups: *one
  daemonsets: {network: {running: {a1: 1}, tolerations: [{operator: Exists}]}}
  node-verdicts: {a1: unneeded empty}

- shows: A node whose pod fits only once another drain has moved its neighbor waits for that drain.
  groups:
    a: {zone: east, options: {scaledownunneededtime: 1h}, nodes: {a1: {}}}
    b: {zone: east, capacity: {cpu: 16, memory: 64Gi}, nodes: {b1: {}}}
  nodes: {spare: {zone: west, capacity: {cpu: 64}}}
  workloads: {db: {running: {a1: 1}}, app: {running: {b1: 1}, cpu: 5, near: {db: zone}}}
  then:
    - at: 10m
      plan: []
      node-verdicts: {b1: unneeded no-room-elsewhere}
    - at: 1h
      flags: [--max-drain-parallelism=2]
      scale-down: [a1, b1]

- shows: A group that cannot shrink leaves a shared budget to one that can.
  flags: [--scale-down-unneeded-time=0s]
  groups: {a: {replicas: 2, nodes: {a1: {}}}, b: {nodes: {b1: {}}}}
  nodes: {spare: {capacity: {cpu: 64}}}
  workloads: {web: {running: {a1: 1, b1: 1}}}
  budgets: {web: {allowed: 1}}
  scale-down: [b1]
