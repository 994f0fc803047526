# Who picks the group.

- shows: The default is least-waste, the unused share of CPU plus that of memory.
  groups: &sizes
    large: {capacity: {cpu: 16, memory: 64Gi}}
    medium: {capacity: {cpu: 8, memory: 16Gi}}
    small: {capacity: {cpu: 2, memory: 4Gi}}
  workloads: &three {web: {pending: 3, cpu: 2, memory: 4Gi}}
  scale-up: {small: 3}
  steps: {small: [1 least-waste large 0, 1 least-waste medium 0, 1 least-waste small 1]}
  sql: {"SELECT score FROM expander_steps ORDER BY node_group": [1.4375, 0.5, 0.0]}

- shows: Waste is a share of capacity, and daemons are not counted as use.
  groups: {a: {nodes: {a1: {allocatable: {cpu: 3, memory: 12Gi}}}}}
  daemonsets: {logs: {}}
  workloads: {busy: {running: {a1: 3}}, web: {pending: 1, cpu: 2, memory: 4Gi}}
  sql: {SELECT score FROM expander_steps: 1.25}

- shows: most-pods takes the group that places most, and the next takes the rest.
  flags: [--expander=most-pods]
  groups: {a: {max: 2}, b: {max: 3}}
  workloads: {web: {pending: 4, cpu: 4}}
  scale-up: {b: 3, a: 1}
  steps: {b: [1 most-pods a 0, 1 most-pods b 1], a: 1 most-pods a 1}
  sql: {"SELECT score FROM expander_steps ORDER BY decision_id, node_group": [2.0, 3.0, 1.0]}

- shows: Each expander hands its ties on, and one survivor ends the chain.
  flags: ["--expander=most-pods,least-nodes,least-waste,priority"]
  groups: *sizes
  workloads: *three
  scale-up: {medium: 1}
  warnings: []
  steps:
    medium:
      - 1 most-pods large 1
      - 1 most-pods medium 1
      - 1 most-pods small 1
      - 2 least-nodes large 1
      - 2 least-nodes medium 1
      - 2 least-nodes small 0
      - 3 least-waste large 0
      - 3 least-waste medium 1

- shows: The order of a chain matters.
  flags: ["--expander=priority,least-waste"]
  priorities: {50: [large, medium], 10: [".*"]}
  groups: *sizes
  workloads: *three
  scale-up: {medium: 1}
  sql:
    SELECT score, kept FROM expander_steps WHERE position = 1 ORDER BY node_group:
      [50.0 1, 50.0 1, 10.0 0]
  then:
    - flags: ["--expander=least-waste,priority"]
      scale-up: {small: 3}

- shows: Patterns are searched in the whole ID, unmatched groups drop out, and the map is read afresh.
  flags: ["--expander=priority,least-waste"]
  priorities: {-5: [^MachineDeployment/fleet/l], 100: [^small]}
  groups: *sizes
  workloads: *three
  steps: {large: [1 priority large 1, 1 priority medium 0, 1 priority small 0]}
  then:
    - priorities: {9: [edi]}
      scale-up: {medium: 1}

- shows: When the favourite is full, the same pass moves on to the next.
  flags: [--expander=priority]
  priorities: {30: [spot], 20: [reserved], 10: [on-demand]}
  groups: {spot: {max: 2}, reserved: {max: 2}, on-demand: {}}
  workloads: {web: {pending: 5, cpu: 4}}
  scale-up: {spot: 2, reserved: 2, on-demand: 1}

- shows: A priority map that is missing, bad or beside the point keeps every option.
  flags: ["--expander=priority,least-waste"]
  groups: *sizes
  workloads: *three
  steps: &all-kept
    small: [1 priority large 1, 1 priority medium 1, 1 priority small 1,
            2 least-waste large 0, 2 least-waste medium 0, 2 least-waste small 1]
  warnings: [cluster-autoscaler-priority-expander]
  then:
    - {priorities: "10: [large", steps: *all-kept, warnings: [not valid YAML]}
    - {priorities: "high: [large]", steps: *all-kept, warnings: [high]}
    - {priorities: "10: large", steps: *all-kept, warnings: [list]}
    - {priorities: "10: [large]\n10: [medium]", steps: *all-kept, warnings: [twice]}
    - {priorities: "10: [large, '*']", steps: *all-kept, warnings: ['"*"']}
    - {priorities: "10: ['^(.*)*(.*)*(.*)*\\d']", steps: *all-kept, warnings: [limit]}
    - {priorities: "10: [nothing]", steps: *all-kept}

- shows: The priority map is looked for in the namespace that the flag names.
  flags: ["--expander=priority,least-waste", --namespace=autoscaler]
  priorities: {10: [medium]}
  objects:
    map:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: cluster-autoscaler-priority-expander, namespace: autoscaler}
      data: {priorities: "10: [large]"}
  groups: *sizes
  workloads: *three
  scale-up: {large: 1}

- shows: A last tie is recorded as a random step, and falls the same way while nothing changes.
  groups: {a: {}, b: {}, c: {}, d: {}}
  workloads: {web: {pending: 1}}
  sql:
    SELECT position, expander, count(*), sum(kept) FROM expander_steps GROUP BY 1:
      [1 least-waste 4 4, 2 random 4 1]
  then:
    - at: 1m
    - at: 1d
      sql:
        SELECT count(DISTINCT seed), max(plan_run) FROM runs: 1 1
    - workloads: {web: {pending: 2}}
      sql: {SELECT count(DISTINCT seed) FROM runs: 2}

- shows: A given seed repeats its choice, whatever else changes.
  flags: [--expander=random, --seed=7]
  groups: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {}}
  workloads: {web: {pending: 1, cpu: 4}}
  then:
    - workloads: {web: {pending: 2}}
    - workloads: {web: {pending: 3}}
      sql:
        SELECT DISTINCT seed FROM runs: 7
        SELECT count(*), count(DISTINCT node_group) FROM decisions: 3 1
        SELECT DISTINCT position, expander FROM expander_steps: 1 random
