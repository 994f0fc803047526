# Disruption budgets: no eviction is planned that the API would refuse.

- shows: An exhausted budget keeps the node until it allows an eviction.
  groups: &one {a: {nodes: {a1: {}}}}
  nodes: &spare {spare: {capacity: {cpu: 64, memory: 256Gi}}}
  workloads: {web: {running: {a1: 1}}}
  budgets: {guard: {app: web}}
  node-verdicts: {a1: kept disruption-budget}
  says: {a1: default/guard}
  then:
    - budgets: {guard: {allowed: 1}}
      node-verdicts: {a1: &goes unneeded pods-fit-elsewhere}

- shows: An exhausted budget beats safe-to-evict.
  groups: *one
  nodes: *spare
  workloads:
    web: {running: {a1: 1}, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "true"}}
  budgets: {web: {}}
  node-verdicts: {a1: kept disruption-budget}

- shows: A pod under two budgets keeps its node, however much they allow.
  groups: *one
  nodes: *spare
  workloads: {web: {running: {a1: 1}}}
  budgets: {web: {allowed: 5}, second: {app: web, allowed: 5}}
  node-verdicts: {a1: kept several-budgets}

- shows: A budget covers only its own namespace, where an empty selector takes all and none takes none.
  groups: *one
  nodes: *spare
  workloads: {web: {running: {a1: 1}}}
  budgets: {web: {namespace: staging}, other: {}, blank: {selector: false}}
  node-verdicts: {a1: *goes}
  then:
    - budgets: {blank: {selector: {}}}
      node-verdicts: {a1: kept disruption-budget}

- shows: What one node's drain spends of a budget is not there for the next.
  groups: {a: {nodes: {a1: {}, a2: {}, a3: {}}}}
  nodes: *spare
  workloads: {web: {running: {a1: 1, a2: 1, a3: 1}}}
  budgets: {web: {allowed: 2}}
  sql:
    SELECT reason, count(*) FROM node_verdicts WHERE node <> 'spare' GROUP BY 1:
      [disruption-budget 1, pods-fit-elsewhere 2]

- shows: A budget of one lets a node with two of its pods go, since they are evicted in turn.
  groups: *one
  nodes: *spare
  workloads: {web: {running: {a1: 2}}}
  budgets: {web: {allowed: 1}}
  node-verdicts: {a1: *goes}

- shows: A budget whose status lags behind its spec allows nothing.
  groups: *one
  nodes: *spare
  workloads: {web: {running: {a1: 1}}}
  budgets: {web: {allowed: 1, raw: {metadata: {generation: 2}}}}
  node-verdicts: {a1: kept disruption-budget}

- shows: An unready pod is exempt if its budget is otherwise met, or says AlwaysAllow.
  groups: {a: {nodes: {a1: {}, a2: {}, a3: {}}}}
  nodes: *spare
  workloads:
    met: {running: {a1: 1}, ready: false}
    short: {running: {a2: 1}, ready: false}
    lenient: {running: {a3: 1}, ready: false}
  budgets:
    met: {}
    short: {raw: {status: {currentHealthy: 0}}}
    lenient: {raw: {spec: {unhealthyPodEvictionPolicy: AlwaysAllow}, status: {currentHealthy: 0}}}
  node-verdicts: {a1: *goes, a2: kept disruption-budget, a3: *goes}

- shows: A pod that has not started, or is ending, is exempt.
  groups: {a: {nodes: {a1: {}, a2: {}}}}
  nodes: *spare
  workloads:
    pulling: {running: {a1: 1}, ready: false, raw: {status: {phase: Pending}}}
    ending: {running: {a2: 1}, deleted: 10s}
  budgets: {pulling: &short {raw: {status: {currentHealthy: 0}}}, ending: *short}
  node-verdicts: {a1: *goes, a2: *goes}
