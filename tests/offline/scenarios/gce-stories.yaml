# The stories of stories.yaml, on GCE. A managed instance has no time of creation, so its clock
# starts at the pass that first sees it. e2e/test_gce.py has the writes that they lead to.

- shows: "GCE story 1: a group grows within the limit and shrinks again, and a lost instance is removed."
  flags: [--max-nodes-total=1]
  migs: {a: {min: 1, nodes: {a-1: {}}}}
  workloads: {first: {running: {a-1: 1}, cpu: 600m}, second: {pending: 1, cpu: 600m}}
  plan: []
  verdicts: {second: unhelpable a cluster-limit}
  says: {second: --max-nodes-total}
  warnings: []
  then:
    - flags: [--max-nodes-total=10]
      plan: scale-up a - 1 pending-pods
    - at: 5m
      migs: {a: {nodes: {a-2: {created: 3m}}}}
      workloads: {second: null}
      plan: []
      node-verdicts: {a-1: kept utilization, a-2: unneeded empty}
    - at: 1h5m
      plan: scale-down a a-2 -1 empty
    - at: 2h
      migs: {a: {nodes: {a-2: null}}, b: {nodes: {b-1: {registered: false}}}}
      plan: []
      timers: {provision: {b-1: 2h15m}}
    - at: 2h16m
      plan: remove-unregistered b b-1 -1 provision-timeout

- shows: "GCE story 2: an unregistered instance within the minimum stays, and holds no pod back."
  migs: {a: {min: 2, nodes: {a-1: {}, a-lost: {registered: false}}}}
  workloads: {first: {running: {a-1: 1}, cpu: 600m}}
  then:
    - at: 1h
      workloads: {second: {pending: 1, cpu: 600m}}
      plan: scale-up a - 1 pending-pods
      health: {a: {target_size: 2, upcoming: 0, unregistered: 1}}
      backoffs: {}
    - at: 1h5m
      migs: {a: {nodes: {a-2: {created: 1h2m}}}}
      workloads: {second: {pending: 0, running: {a-2: 1}}}
      plan: remove-unregistered a a-lost -1 provision-timeout

- shows: "GCE story 3: expendable pods take no room, and a nominated pod does."
  flags: [--expendable-pods-priority-cutoff=10]
  migs:
    a: {nodes: {a-1: {capacity: {cpu: 100m}}}}
    b: {nodes: {b-1: {}, b-2: {}}}
  workloads:
    crumb: {running: {a-1: 1}, cpu: 40m, priority: 1}
    filler: {running: {b-1: 1}, cpu: 400m, priority: 1}
    steady: {running: {b-1: 1}, cpu: 400m, priority: 100}
    half: {pending: 1, cpu: 500m, priority: 100}
    promised: {pending: 1, cpu: 800m, priority: 100, raw: {status: {nominatedNodeName: b-2}}}
    whole: {pending: 1, cpu: 1000m, priority: 100}
  plan: scale-up b - 1 pending-pods
  then:
    - at: 2h
      workloads:
        whole: null
        half: {pending: 0, running: {b-1: 1}}
        promised: {pending: 0, running: {b-2: 1}, raw: null}
      node-verdicts: {a-1: unneeded empty, b-1: kept utilization, b-2: kept utilization}
    - at: 3h
      plan: scale-down a a-1 -1 empty

- shows: "GCE story 4: a place in the target holds the third pod, so nothing grows."
  migs:
    a: {type: custom-2-16384, size: 2, nodes: {a-1: {capacity: {cpu: 2}}}}
    b: {type: custom-2-16384, nodes: {b-1: {capacity: {cpu: 2}}}}
  workloads: {web: {running: {a-1: 1, b-1: 1}, pending: 1, cpu: 1400m}}
  plan: []
  verdicts: {web: fits a fits-upcoming-node}

- shows: "GCE story 5: the four instances with create errors are removed, and only once."
  migs:
    a:
      nodes:
        a-runs: {}
        a-coming: {registered: false, action: CREATING}
        a-stock1: {error: "ZONE_RESOURCE_POOL_EXHAUSTED: The zone is out of stock."}
        a-stock2: {error: "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS: Try another zone."}
        a-quota: {error: "QUOTA_EXCEEDED: Quota 'CPUS' exceeded."}
        a-other: {error: "INTERNAL_ERROR: Something broke."}
  workloads: {web: {running: {a-runs: 1}, cpu: 600m}}
  plan: &four
    - remove-failed a a-stock1 -1 create-error
    - remove-failed a a-stock2 -1 create-error
    - remove-failed a a-quota -1 create-error
    - remove-failed a a-other -1 create-error
  backoffs: &once {a: create-error 5m}
  sql:
    SELECT detail FROM decisions ORDER BY node:
      - "a-other could not be created: OTHER (other): Something broke. [INTERNAL_ERROR]"
      - "a-quota could not be created: QUOTA_EXCEEDED (out-of-resources): Quota 'CPUS' exceeded."
      - "a-stock1 could not be created: RESOURCE_POOL_EXHAUSTED (out-of-resources): The zone is out of stock. [ZONE_RESOURCE_POOL_EXHAUSTED]"
      - "a-stock2 could not be created: RESOURCE_POOL_EXHAUSTED (out-of-resources): Try another zone. [ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS]"
  then:
    - plan: *four
      backoffs: *once
    # The target has dropped, and the four are still listed.
    - migs: {a: {size: 2}}
      plan: []
    - migs: {a: {nodes: {a-stock1: &gone {action: DELETING}, a-stock2: *gone, a-quota: *gone, a-other: *gone}}}
      plan: []
      backoffs: *once
    - sql: {SELECT count(*) FROM observation_log WHERE run_id = 5: 0}

- shows: "GCE story 6: places that nothing fills are given up after the provision time."
  flags: [--max-node-provision-time=45m]
  migs: {a: {min: 1, size: 3, nodes: {a-1: {}}}}
  then:
    - at: 10m
      plan: []
    - at: 60m
      plan: fix-size a - -2 provision-timeout

- shows: "GCE story 7: an unregistered instance is kept at 10 minutes and removed at 60."
  flags: [--max-node-provision-time=45m]
  migs: {a: {min: 1, nodes: {a-1: {}, a-2: {registered: false}}}}
  workloads: {web: {running: {a-1: 1}, cpu: 600m}}
  then:
    - at: 10m
      plan: []
    - at: 60m
      plan: remove-unregistered a a-2 -1 provision-timeout

- shows: "GCE story 8: a hold on scale-down is recorded, and ends with its cause."
  migs: {a: {nodes: {a-1: {}}}, big: {type: custom-4-16384}}
  node-verdicts: {a-1: unneeded empty}
  then:
    - at: 20m
      workloads: {web: {pending: 1, cpu: 2, created: 19m59s}}
      plan: []
      node-verdicts: {a-1: unneeded new-pods}
    - plan: scale-up big - 1 pending-pods
      node-verdicts: {a-1: unneeded cooldown}
    - workloads: {web: null}
      plan: scale-down a a-1 -1 empty

- shows: "GCE story 10: when two favourites never deliver, the third group is tried."
  flags: [--expander=priority]
  priorities: {100: [instanceGroups/first$], 70: [second], 50: [third]}
  migs: {first: {}, second: {}, third: {}}
  workloads: {web: {pending: 1, cpu: 600m}}
  scale-up: {first: 1}
  then:
    - migs: {first: {nodes: {first-1: {registered: false}}}}
      plan: []
    - at: 17m
      plan: [remove-unregistered first first-1 -1 provision-timeout, scale-up second - 1 pending-pods]
    - migs: {first: {nodes: null}, second: {nodes: {second-1: {registered: false}}}}
      plan: []
    - at: 34m
      plan: [remove-unregistered second second-1 -1 provision-timeout, scale-up third - 1 pending-pods]

- shows: "GCE story 11: a hard hostname spread starts no cycle of drain, pending and scale-up."
  migs: {a: {nodes: {a-1: {}, a-2: {}, a-3: {}}}}
  workloads: {web: {running: {a-1: 1, a-2: 1, a-3: 1}, cpu: 100m, spread: host}}
  then:
    - at: 11m
    - at: 1h
    - at: 1d
      node-verdicts: {a-1: kept no-room-elsewhere, a-2: kept no-room-elsewhere, a-3: kept no-room-elsewhere}
      sql: {SELECT count(*) FROM decisions: 0}
