# Whole stories, most of them from Cluster Autoscaler's own tests of its loop.

- shows: "Story 1: a group grows within the limit and shrinks again, and a lost instance is removed."
  flags: [--max-nodes-total=1]
  groups: {a: {min: 1, capacity: &small {cpu: 1, memory: 16Gi}, nodes: {a1: {}}}}
  workloads: {first: {running: {a1: 1}, cpu: 600m}, second: {pending: 1, cpu: 600m}}
  plan: []
  verdicts: {second: unhelpable a cluster-limit}
  says: {second: --max-nodes-total}
  then:
    - flags: [--max-nodes-total=10]
      plan: scale-up a - 1 pending-pods
    - at: 5m
      groups: {a: {nodes: {a2: {created: 3m}}}}
      workloads: {second: null}
      plan: []
      node-verdicts: {a1: kept utilization, a2: unneeded empty}
    - at: 1h5m
      plan: scale-down a a2 -1 empty
    - at: 2h
      groups:
        a: {nodes: {a2: null}}
        b: {capacity: *small, nodes: {b1: {registered: false, created: 2h}}}
      plan: []
      timers: {provision: {b1: 2h15m}}
    - at: 2h16m
      plan: remove-unregistered b b1 -1 provision-timeout

- shows: "Story 2: an unregistered instance within the minimum stays, and holds no pod back."
  groups: {a: {min: 2, capacity: *small, nodes: {a1: {}, lost: {registered: false}}}}
  workloads: {first: {running: {a1: 1}, cpu: 600m}}
  plan: []
  then:
    - workloads: {second: {pending: 1, cpu: 600m}}
      plan: scale-up a - 1 pending-pods
      health: {a: {target_size: 2, upcoming: 0, unregistered: 1}}
      backoffs: {}
    - at: 5m
      groups: {a: {nodes: {a2: {created: 2m}}}}
      workloads: {second: {pending: 0, running: {a2: 1}}}
      plan: remove-unregistered a lost -1 provision-timeout

- shows: "Story 3: expendable pods take no room, and a nominated pod does."
  flags: [--expendable-pods-priority-cutoff=10]
  groups:
    a: {capacity: {cpu: 100m, memory: 16Gi}, nodes: {a1: {}}}
    b: {capacity: *small, nodes: {b1: {}, b2: {}}}
  workloads:
    crumb: {running: {a1: 1}, cpu: 40m, priority: 1}
    filler: {running: {b1: 1}, cpu: 400m, priority: 1}
    steady: {running: {b1: 1}, cpu: 400m, priority: 100}
    half: {pending: 1, cpu: 500m, priority: 100}
    promised: {pending: 1, cpu: 800m, priority: 100, raw: {status: {nominatedNodeName: b2}}}
    whole: {pending: 1, cpu: 1000m, priority: 100}
  plan: scale-up b - 1 pending-pods
  verdicts: {half: fits b fits-node, promised: fits b nominated, whole: scale-up b pending-pods}
  then:
    - at: 2h
      workloads:
        whole: null
        half: {pending: 0, running: {b1: 1}}
        promised: {pending: 0, running: {b2: 1}, raw: null}
      node-verdicts: {a1: unneeded empty, b1: kept utilization, b2: kept utilization}
    - at: 3h
      plan: scale-down a a1 -1 empty

- shows: "Story 4: a place in the target holds the third pod, so nothing grows."
  groups:
    a: {capacity: &double {cpu: 2, memory: 16Gi}, replicas: 2, nodes: {a1: {}}}
    b: {capacity: *double, nodes: {b1: {}}}
  workloads: {web: {running: {a1: 1, b1: 1}, pending: 1, cpu: 1400m}}
  plan: []
  verdicts: {web: fits a fits-upcoming-node}

- shows: "Story 5: the four instances with create errors are removed, and only once."
  groups:
    a:
      capacity: *small
      node: {created: -1m}
      nodes:
        runs: {created: -1d}
        coming: {registered: false}
        stock1: {failed: out of stock}
        stock2: {failed: out of stock}
        quota: {failed: over quota}
        other: {failed: internal error}
  workloads: {web: {running: {runs: 1}, cpu: 600m}}
  plan: &four
    - remove-failed a stock1 -1 create-error
    - remove-failed a stock2 -1 create-error
    - remove-failed a quota -1 create-error
    - remove-failed a other -1 create-error
  backoffs: &once {a: create-error 5m}
  then:
    - plan: *four
      backoffs: *once
      sql: {SELECT min(target_before + delta) FROM decisions: 2}
    # The target has dropped, and the four are still listed.
    - groups: {a: {replicas: 2}}
      plan: []
    - groups:
        a: {nodes: {stock1: &gone {deleted: 2m}, stock2: *gone, quota: *gone, other: *gone}}
      plan: []
      backoffs: *once

- shows: "Story 6: places that nothing fills are given up after the provision time."
  flags: [--max-node-provision-time=45m]
  groups: {a: {min: 1, capacity: *small, replicas: 3, nodes: {a1: {}}}}
  plan: []
  then:
    - at: 10m
      plan: []
    - at: 60m
      plan: fix-size a - -2 provision-timeout

- shows: "Story 7: an unregistered instance is kept at 10 minutes and removed at 60."
  flags: [--max-node-provision-time=45m]
  groups: {a: {min: 1, capacity: *small, nodes: {a1: {}, a2: {registered: false, created: 0}}}}
  workloads: {web: {running: {a1: 1}, cpu: 600m}}
  plan: []
  then:
    - at: 10m
      plan: []
    - at: 60m
      plan: remove-unregistered a a2 -1 provision-timeout

- shows: "Story 8: a hold on scale-down is recorded, and ends with its cause."
  groups:
    a: {capacity: *small, nodes: {a1: {}}}
    big: {capacity: *double}
  node-verdicts: {a1: unneeded empty}
  then:
    - at: 20m
      workloads: {web: {pending: 1, cpu: 2, created: 19m59s}}
      plan: []
      node-verdicts: {a1: unneeded new-pods}
    - plan: scale-up big - 1 pending-pods
      node-verdicts: {a1: unneeded cooldown}
      says: {a1: --scale-down-delay-after-add}
    - workloads: {web: null}
      plan: scale-down a a1 -1 empty
      sql:
        SELECT reason, first_run, last_run FROM node_verdicts ORDER BY first_run:
          [empty 1 1, new-pods 2 2, cooldown 3 3, empty 4 -]

- shows: "Story 9: nothing shrinks until a rollout ends."
  groups: {a: {capacity: *small, nodes: {old: {outdated: true}, new1: {}, new2: {}}}}
  workloads: {web: {running: {new1: 1}, cpu: 600m}}
  then:
    - at: 1h
      plan: []
      node-verdicts: {old: unneeded rollout, new2: unneeded rollout}
    - groups: {a: {nodes: {old: null, new3: {created: 1h}}}}
      plan: scale-down a new2 -1 empty

- shows: "Story 10: when two favourites never deliver, the third group is tried."
  flags: [--expander=priority]
  priorities: {100: [first], 70: [second], 50: [third]}
  groups: {first: {capacity: *small}, second: {capacity: *small}, third: {capacity: *small}}
  workloads: {web: {pending: 1, cpu: 600m}}
  scale-up: {first: 1}
  then:
    - groups: {first: {nodes: {f1: {registered: false, created: 0}}}}
      plan: []
    - at: 16m
      plan: [remove-unregistered first f1 -1 provision-timeout, scale-up second - 1 pending-pods]
    - groups: {first: {nodes: null}, second: {nodes: {s1: {registered: false, created: 16m}}}}
      plan: []
    # The first group's backoff is over by now.
    - at: 32m
      plan: [remove-unregistered second s1 -1 provision-timeout, scale-up third - 1 pending-pods]
      backoffs: {second: provision-timeout 37m}

- shows: "Story 11: a hard hostname spread starts no cycle of drain, pending and scale-up."
  groups: {a: {capacity: *small, nodes: {a1: {}, a2: {}, a3: {}}}}
  workloads: {web: {running: {a1: 1, a2: 1, a3: 1}, cpu: 100m, spread: host}}
  node-verdicts: &stay {a1: kept no-room-elsewhere, a2: kept no-room-elsewhere, a3: kept no-room-elsewhere}
  then:
    - at: 11m
    - at: 22m
    - at: 1h
    - at: 1d
      node-verdicts: *stay
      sql: {SELECT count(*) FROM decisions: 0, SELECT count(*) FROM node_verdicts: 3}
