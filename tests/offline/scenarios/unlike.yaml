# Pods that each have their own labels, and groups that refuse alike.

- shows: Pods that differ only in a label which nothing selects by are one class, with one verdict.
  groups: {a: {}}
  workloads:
    one: {pending: 1, cpu: 64, owner: false, labels: {app: db, index: "1"}}
    two: {pending: 1, cpu: 64, owner: false, labels: {app: db, index: "2"}}
  sql:
    SELECT count(*), count(DISTINCT document_id) FROM current_findings WHERE topic = 'pod': 2 1

- shows: A budget that selects one pod by its own label holds that pod alone.
  groups: {a: {nodes: {a1: {}, a2: {}, a3: {}}}}
  workloads:
    busy: {running: {a1: 1}, cpu: 3}
    one: {running: {a2: 1}, <<: &member {cpu: 100m, owner: false, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "true"}},
          labels: {app: db, index: "1"}}
    two: {running: {a3: 1}, <<: *member, labels: {app: db, index: "2"}}
  budgets: {leader: {selector: {matchLabels: {app: db, index: "2"}}}}
  node-verdicts: {a2: unneeded pods-fit-elsewhere, a3: kept disruption-budget}
  then:
    - budgets: {leader: {selector: {matchLabels: null, matchExpressions: [{key: index, operator: NotIn, values: ["2"]}]}}}
      node-verdicts: {a2: kept disruption-budget, a3: unneeded pods-fit-elsewhere}
    - budgets: {leader: {selector: {matchExpressions: [{key: index, operator: Exists}]}}}
      node-verdicts: {a2: kept disruption-budget, a3: kept disruption-budget}

- shows: Groups that refuse alike share one stored cause, and each still has its row.
  groups: {a: {}, b: {}, c: {}, large: {capacity: {cpu: 8, memory: 32Gi}}}
  workloads: {huge: {pending: 1, cpu: 64}}
  verdicts:
    huge: [unhelpable a insufficient-resource, unhelpable b insufficient-resource,
           unhelpable c insufficient-resource, unhelpable large insufficient-resource]
  sql:
    SELECT json_array_length(finding, '$.causes') FROM open_findings WHERE topic = 'pod': 2
    SELECT available, count(*) FROM facts WHERE source = 'pod' GROUP BY 1: [4000 3, 8000 1]
  then:
    - groups: {b: null}
      verdicts:
        huge: [unhelpable a insufficient-resource, unhelpable c insufficient-resource,
               unhelpable large insufficient-resource]
      sql:
        SELECT count(*) FROM pod_verdicts WHERE last_run = 1: 4

- shows: Each verdict and decision names the pod of a class that it is about.
  groups: {a: {max: 3, nodes: {a1: {}, a2: {}}}}
  workloads: {db: {pending: 4, cpu: 3, owner: StatefulSet}}
  says: {a1: default/db-0, a2: default/db-1}
  sql:
    SELECT facts ->> '$[0].pod' FROM decisions: default/db-2
    SELECT finding ->> 'pod' FROM open_findings WHERE topic = 'refusal': default/db-3

- shows: A young pod waits for its burst, though an older one of its class has found room.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    old: {pending: 1, cpu: 3, owner: false}
    young: {pending: 1, cpu: 3, owner: false, created: -1s}
  scale-up: {}
  verdicts: {old: fits a fits-node}

- shows: Pods without a controller do not share a trial, though only their labels differ.
  groups: {a: {nodes: {a1: {}}}}
  workloads: {gang: {pending: 1, owner: false}}
  then:
    - {at: 1m}
    - {at: 3m, scale-up: {a: 1}}
    - {at: 4m, groups: {a: {nodes: {a2: {created: 4m}}}}}
    - {at: 5m}
    - {at: 7m}
    - {at: 8m, verdicts: {gang: unhelpable - scheduler-refuses}}
    - {at: 11m, workloads: {other: {pending: 1, owner: false, created: 10m}}}
    - {at: 12m}
    - {at: 14m, verdicts: {other: scale-up a pending-pods}}

- shows: The labels that a Job gives its pods are stored once, and selectors still see them.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    build:
      running: {a1: 1}
      owner: Job
      labels: {job-name: build, batch.kubernetes.io/job-name: build,
               controller-uid: u1, batch.kubernetes.io/controller-uid: u1}
    shy:
      pending: 1
      avoid: {build: {over: host, labelSelector: {matchLabels: {
        app: build, job-name: build, batch.kubernetes.io/controller-uid: u1}}}}
  scale-up: {a: 1}
  sql:
    SELECT metadata ->> 'job_uid', metadata ->> 'labels' FROM pods WHERE node = 'a1': u1 {"app":"build"}
