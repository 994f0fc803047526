# Giving up on instances and places that will not become nodes.

- shows: An unregistered instance is not removed by the first pass to see it.
  groups: {a: {nodes: {lost: &lost {registered: false}}}}
  plan: []
  then:
    - plan: remove-unregistered a lost -1 provision-timeout

- shows: A Machine that names a node is never removed, though the node is not there.
  groups:
    a:
      nodes:
        elsewhere: {registered: false, machine: &named {status: {nodeRef: {name: elsewhere}}}}
        broken: {failed: instance is gone, machine: *named}
  then:
    - at: 1d
      plan: []
      backoffs: {}

- shows: A group's own provision time decides when its instance is given up.
  groups:
    a: {nodes: {a1: &new {registered: false, created: 0}}}
    patient: {options: {maxnodeprovisiontime: 1h}, nodes: {p1: *new}}
  then:
    - at: 16m
      remove-unregistered: [a1]
      backoffs: {a: provision-timeout 21m}

- shows: No repair takes a group below its minimum.
  groups:
    lost: {min: 1, nodes: {l1: *lost, l2: *lost}}
    failed: {min: 2, node: &failed {failed: over quota}, nodes: {f1: {}, f2: {}, f3: {}}}
    unfilled: {min: 2, replicas: 5}
  then:
    - at: 16m
      remove-unregistered: {lost: -1}
      remove-failed: {failed: -1}
      fix-size: {unfilled: -3}

- shows: A failed Machine is removed at once in either version of Cluster API, and in the Machine API.
  groups:
    new: {nodes: {n1: *failed}}
    old: {api: cluster.x-k8s.io/v1beta1, nodes: {o1: *failed}}
    shift: {api: openshift, nodes: {s1: *failed}}
  remove-failed: [n1, o1]
  then:
    - flags: [--cloud-provider=openshift]
      remove-failed: [s1]

- shows: Only the places that are overdue are given up, and the group is backed off.
  groups: {a: {replicas: 1}}
  then:
    - at: 10m
      groups: {a: {replicas: 3}}
    - at: 16m
      plan: fix-size a - -1 provision-timeout
      backoffs: {a: provision-timeout 21m}

- shows: A place that is filled in time is no failure.
  groups: {a: {replicas: 1}}
  then:
    - at: 16m
      groups: {a: {nodes: {a1: {created: 14m}}}}
      plan: []
      backoffs: {}

- shows: Nothing is repaired in a group that is paused or in a rollout.
  groups:
    paused: {annotations: {cluster.x-k8s.io/paused: "true"}, nodes: {p1: *failed}}
    rolling: {nodes: {r1: {outdated: true}, r2: *failed, r3: *lost}}
    unfilled: {replicas: 3, nodes: {u1: {outdated: true}}}
  then:
    - at: 1h
      plan: []

- shows: In an unhealthy cluster, only unregistered instances are removed.
  groups: {lost: {nodes: {l1: *lost}}, failed: {nodes: {f1: *failed}}, unfilled: {replicas: 1}}
  nodes: {n1: &down {ready: false}, n2: *down, n3: *down, n4: *down}
  then:
    - at: 16m
      plan: remove-unregistered lost l1 -1 provision-timeout

- shows: A MachinePool whose nodes have no Machines is never shrunk to fit.
  groups:
    bare: {kind: MachinePool, replicas: 3, nodes: {b1: {machine: false}}}
    named: {kind: MachinePool, replicas: 3, nodes: {n1: {}}}
  then:
    - at: 1h
      fix-size: {named: -2}
