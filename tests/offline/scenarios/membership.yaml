# Which group a node belongs to.

- shows: Each kind of evidence ties a node to its Machine.
  groups:
    a:
      nodes:
        by-id: {machine: {status: {nodeRef: {name: ""}}}}
        by-tail: {machine: {spec: {providerID: "other://region/by-tail"}, status: {nodeRef: {name: ""}}}}
        by-node-ref: {machine: {spec: {providerID: ""}}}
        by-annotation:
          annotations: {cluster.x-k8s.io/machine: by-annotation, cluster.x-k8s.io/cluster-namespace: fleet}
          machine: {spec: {providerID: ""}, status: {nodeRef: {name: ""}}}
  nodes: {stranger: {}}
  sql:
    SELECT node, node_group, state FROM instances WHERE machine = node ORDER BY node:
      - by-annotation MachineDeployment/fleet/a ready
      - by-id MachineDeployment/fleet/a ready
      - by-node-ref MachineDeployment/fleet/a ready
      - by-tail MachineDeployment/fleet/a ready
    SELECT count(*) FROM instances: 4

- shows: Azure scale-set IDs are compared whole, since their last parts repeat.
  groups:
    a:
      nodes:
        a1:
          raw: &in-a {spec: {providerID: "azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/a/virtualMachines/0"}}
          machine: {<<: *in-a, status: {nodeRef: {name: ""}}}
    b:
      nodes:
        b1:
          raw: &in-b {spec: {providerID: "azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/b/virtualMachines/0"}}
          machine: {<<: *in-b, status: {nodeRef: {name: ""}}}
  sql: {"SELECT machine, node FROM instances ORDER BY 1": [a1 a1, b1 b1]}

- shows: A provider ID that two Machines claim proves nothing.
  groups:
    a: {nodes: {a1: &claim {registered: false, machine: {spec: {providerID: "example:///zone-a/n1"}}}}}
    b: {nodes: {b1: *claim}}
  nodes: {n1: {}}
  sql: {"SELECT machine, node FROM instances ORDER BY 1": [a1 -, b1 -]}

- shows: A Machine without an owner belongs to the group whose selector matches it.
  groups: {a: {nodes: {a1: {machine: {metadata: {ownerReferences: []}}}}}, b: {}}
  sql: {"SELECT node_group, node FROM instances": MachineDeployment/fleet/a a1}

- shows: A control-plane Machine is in no group, whatever its labels.
  groups:
    a:
      replicas: 0
      nodes:
        master:
          machine: {metadata: {ownerReferences: [{kind: KubeadmControlPlane, name: a, controller: true}]}}
  sql: {SELECT node FROM instances: []}

- shows: A MachinePool's nodes are those in its providerIDList, with or without Machines.
  groups:
    pool: {kind: MachinePool, capacity: {}, nodes: {p1: {machine: false}, p2: {}}}
  workloads: {busy: {running: {p1: 1, p2: 1}, cpu: 4}, web: {pending: 2, cpu: 4}}
  scale-up: {pool: 2}
  sql: {"SELECT target_size, ready, upcoming FROM group_health": 2 2 0}
  then:
    - groups: {pool: {replicas: 4}}
      scale-up: {}
