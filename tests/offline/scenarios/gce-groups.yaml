# Which managed instance groups are scaled, and which instances and nodes are theirs.

- shows: Discovery takes groups by prefix, --nodes wins, and a missing group stops no other.
  flags:
    - --node-group-auto-discovery=mig:namePrefix=pool,min=1,max=5
    - --nodes=0:3:https://www.googleapis.com/compute/v1/projects/example/zones/us-central1-a/instanceGroups/absent
  migs: {pool: {named: false}, pool-a: {named: false}, pool-b: {max: 7}, other: {named: false}}
  workloads: {web: {pending: 12, cpu: 600m}}
  groups-found: [pool-a, pool-b, absent]
  health: {pool-a: {min_size: 1, max_size: 5}, pool-b: {min_size: 0, max_size: 7}}
  faults: {absent: group-missing}
  scale-up: {pool-a: 5, pool-b: 7}

- shows: A snapshot without either flag takes every zonal group, and says so.
  migs:
    a: {named: false}
    wide: {named: false, raw: {zone: "", region: us-central1}}
  groups-found: [a]
  warnings: [from 0 to 1000 nodes, "wide is skipped: it is regional"]

- shows: An instance joins the longest base name in its own zone.
  migs:
    web: {nodes: {web-1: {}, web-big1: {}}}
    web-big: {nodes: {web-big-1: {}}}
    web-huge: {named: false, nodes: {web-huge-1: {}}}
    far: {zone: us-central1-b, raw: {baseInstanceName: "web-###"}, nodes: {web-1: {registered: false}}}
  health: {web: {ready: 2}, web-big: {ready: 1}, far: {ready: 0, upcoming: 1}}
  node-verdicts: {web-huge-1: kept no-node-group}
  faults: {}

- shows: Groups that share a base name in a snapshot are left alone.
  migs: {a: {nodes: {a-1: {}}}, b: {raw: {baseInstanceName: a}}}
  faults: {a: group-unreadable, b: group-unreadable}

- shows: Without managed instances, nodes count towards their group but cannot be removed.
  migs: {a: {nodes: {a-1: {instance: false}}}}
  workloads: {other: {pending: 1, cpu: 9}}
  warnings: [the snapshot has no managed instances]
  then:
    - at: 1h
      plan: []
      health: {a: {ready: 1, upcoming: 0}}
      node-verdicts: {a-1: kept no-machine}

- shows: A group whose instances were left out keeps its nodes, though another has its own.
  migs: {a: {nodes: {a-1: {instance: false}}}, a-big: {nodes: {a-big-1: {}}}}
  workloads: {web: {running: {a-big-1: 1}, cpu: 600m}}
  then:
    - at: 1h
      plan: []
      health: {a: {ready: 1}, a-big: {ready: 1}}
      node-verdicts: {a-1: kept no-machine}

- shows: A node without a provider ID is still its instance's.
  migs: {a: {nodes: {a-1: {raw: {spec: {providerID: ""}}}}}}
  workloads: {web: {running: {a-1: 1}, cpu: 600m}}
  then:
    - at: 1h
      plan: []
      health: {a: {ready: 1, unregistered: 0}}

- shows: An instance that loses its node gets the provision time afresh.
  migs: {a: {nodes: {a-1: {}, a-2: {}}}}
  workloads: {web: {running: {a-1: 1}, cpu: 600m}}
  then:
    - at: 1d
      migs: {a: {nodes: {a-2: {registered: false, action: RECREATING}}}}
      plan: []
    - at: 1d10m
      plan: []
    - at: 1d16m
      plan: remove-unregistered a a-2 -1 provision-timeout

- shows: Instances that may be the nodes of another cluster are not removed as unregistered.
  migs: {a: {nodes: {a-1: {registered: false}}}}
  nodes: {stranger: {}}
  then:
    - migs: {a: {nodes: {a-new: {registered: false}}}}
    - at: 1h
      plan: remove-unregistered a a-new -1 provision-timeout
      warnings: [check the kubeconfig]

- shows: A suspended instance counts towards the target, and is not removed for having no node.
  migs:
    a: {size: 1, raw: {targetSuspendedSize: 1}, nodes: {a-1: {}, a-2: {registered: false, status: SUSPENDED}}}
  workloads: {web: {running: {a-1: 1}, cpu: 600m}}
  health: {a: {upcoming: 0}}
  then:
    - at: 1h
      health: {a: {target_size: 2}}
      plan: []

- shows: Suspended and stopped instances that keep their Nodes are not unready, and are not removed.
  migs:
    a:
      size: 1
      raw: {targetSuspendedSize: 3, targetStoppedSize: 2}
      node: {ready: false}
      nodes:
        a-1: {ready: true}
        a-2: {status: SUSPENDED}
        a-3: {status: SUSPENDED}
        a-4: {status: SUSPENDING, ready: true}
        a-5: {status: STOPPED}
        a-6: {status: TERMINATED}
  workloads: {web: {running: {a-1: 1}, pending: 1, cpu: 600m}}
  scale-up: {a: 1}
  health: {a: {ready: 1, unready: 0, upcoming: 0, healthy: 1}}
  then:
    - at: 1h
      workloads: {web: {pending: 0}}
    - at: 2h
      plan: []
      node-verdicts: {a-2: kept suspended, a-4: kept suspended, a-6: kept suspended}

- shows: A node that says it is suspended is not unready, in a group or in none.
  groups:
    a:
      nodes:
        a1: &asleep
          raw: {status: {conditions: [{type: Ready, status: Unknown}, {type: Suspended, status: "True"}]}}
  nodes: {n1: *asleep, n2: *asleep, n3: *asleep, n4: *asleep}
  workloads: {web: {pending: 1}}
  scale-up: {a: 1}
  node-verdicts: {a1: kept suspended}

- shows: A node whose instance is resumed gets the startup time afresh.
  migs:
    a: {size: 0, raw: {targetSuspendedSize: 1}, nodes: {a-1: {ready: false, status: SUSPENDED}}}
  then:
    - at: 1d
      migs: {a: {size: 1, raw: {targetSuspendedSize: 0}, nodes: {a-1: {status: RUNNING}}}}
    - at: 1d14m
      health: {a: {upcoming: 1}}
    - at: 1d16m
      health: {a: {unready: 1}}

- shows: An instance that is resumed gets the provision time afresh.
  migs:
    a: {size: 0, raw: {targetSuspendedSize: 1}, nodes: {a-1: {registered: false, status: SUSPENDED}}}
  then:
    - at: 1d
      migs: {a: {size: 1, raw: {targetSuspendedSize: 0}, nodes: {a-1: {status: RUNNING}}}}
      plan: []
      health: {a: {upcoming: 1}}
    - at: 1d16m
      plan: remove-unregistered a a-1 -1 provision-timeout

- shows: Errors count only while an instance is being created, and the last known one classes it.
  migs:
    a:
      nodes:
        a-old: {registered: false, action: NONE, error: "QUOTA_EXCEEDED: Long ago."}
        a-up: {status: RUNNING, error: "ODD: It runs all the same."}
        a-two: {error: ["QUOTA_EXCEEDED: First.", "IP_SPACE_EXHAUSTED_WITH_DETAILS: Second.", "ODD: Third."]}
        a-held: {error: "NOT_FOUND: Specified reservations [r] do not exist."}
        a-rule: {error: "CONDITION_NOT_MET: Constraint constraints/compute.vmExternalIpAccess violated."}
  sql:
    "SELECT name, status ->> 'failure_code', status ->> 'failure_class' FROM objects WHERE role = 'machine' ORDER BY 1":
      - a-held RESERVATION_NOT_FOUND other
      - a-old - -
      - a-rule VM_EXTERNAL_IP_ACCESS_POLICY_CONSTRAINT other
      - a-two IP_SPACE_EXHAUSTED other
      - a-up - -
  remove-failed: [a-held, a-rule, a-two]
