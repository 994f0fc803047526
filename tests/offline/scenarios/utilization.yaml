# How full a node is, and which nodes are looked at for removal at all.

- shows: Utilization is the larger of the shares of CPU and memory, of allocatable.
  groups: {a: {nodes: {a1: {}, a2: {}, a3: {allocatable: {cpu: 2}}}}}
  workloads:
    compute: {running: {a1: 1}, cpu: 3}
    cache: {running: {a2: 1}, memory: 10Gi}
    web: {running: {a3: 1}, cpu: 1200m}
  utilization: {a1: 75, a2: 63, a3: 60}
  node-verdicts: {a1: kept utilization, a2: kept utilization, a3: kept utilization}
  says: {a2: memory}

- shows: A node at the threshold may go, and one a thousandth of a CPU above it stays.
  groups: {a: {nodes: {at: {}, above: {}}}}
  nodes: &spare {spare: {capacity: {cpu: 64, memory: 256Gi}}}
  workloads: {even: {running: {at: 1}, cpu: 2}, odd: {running: {above: 1}, cpu: 2001m}}
  node-verdicts: {at: unneeded pods-fit-elsewhere, above: kept utilization}

- shows: The threshold comes from the flag, unless the group has its own.
  flags: [--scale-down-utilization-threshold=0.8]
  groups: {a: {nodes: {a1: {}}}, b: {options: {scaledownutilizationthreshold: 0.7}, nodes: {b1: {}}}}
  nodes: *spare
  workloads: {web: {running: {a1: 3, b1: 3}}}
  node-verdicts: {a1: unneeded pods-fit-elsewhere, b1: kept utilization}

- shows: A GPU node is judged by its GPUs alone, against a threshold of its own.
  groups: {a: {node: {capacity: {nvidia.com/gpu: 4}}, nodes: {cpu-bound: {}, gpu-bound: {}}}}
  nodes: {spare: {capacity: {cpu: 64, nvidia.com/gpu: 8}}}
  workloads:
    web: {running: {cpu-bound: 4}}
    trainer: {running: {gpu-bound: 1}, cpu: 100m, requests: {nvidia.com/gpu: 3}}
  utilization: {cpu-bound: 0, gpu-bound: 75}
  node-verdicts: {cpu-bound: unneeded pods-fit-elsewhere, gpu-bound: kept utilization}
  then:
    - flags: [--scale-down-gpu-utilization-threshold=0.75]
      node-verdicts: {gpu-bound: unneeded pods-fit-elsewhere}
    - groups: {a: {options: {scaledowngpuutilizationthreshold: 0.7}}}
      node-verdicts: {gpu-bound: kept utilization}

- shows: DaemonSet pods count, unless a flag takes them out of both terms.
  groups: {a: {nodes: {a1: {}}}}
  nodes: *spare
  daemonsets: {logs: {running: {a1: 1}, cpu: 1500m}}
  workloads: {web: {running: {a1: 1}}}
  utilization: {a1: 63}
  node-verdicts: {a1: kept utilization}
  then:
    - flags: [--ignore-mirror-pods-utilization]
      utilization: {a1: 63}
    - flags: [--ignore-daemonsets-utilization]
      utilization: {a1: 40}
      node-verdicts: {a1: unneeded pods-fit-elsewhere}

- shows: Mirror pods count, unless a flag of their own takes them out.
  flags: [--ignore-daemonsets-utilization]
  groups: {a: {nodes: {a1: {}}}}
  workloads: {proxy: {owner: Node, running: {a1: 1}, cpu: 3}}
  node-verdicts: {a1: kept utilization}
  then:
    - flags: [--ignore-mirror-pods-utilization]
      utilization: {a1: 0}
      node-verdicts: {a1: unneeded empty}

- shows: Finished, expendable and long-terminating pods leave a node empty.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    done: {running: {a1: 1}, cpu: 3, owner: false, raw: {status: {phase: Succeeded}}}
    filler: {running: {a1: 1}, cpu: 3, owner: false, priority: -11}
    stuck: {running: {a1: 1}, cpu: 3, owner: false, deleted: -5m}
  utilization: {a1: 0}
  node-verdicts: {a1: unneeded empty}

- shows: A node in no group is kept, and so is one that has no Machine to name.
  groups: {pool: {kind: MachinePool, nodes: {p1: {machine: false}}}}
  nodes: {loner: {}}
  then:
    - at: 1h
      plan: []
      node-verdicts: {loner: kept no-node-group, p1: kept no-machine}

- shows: An annotation keeps its node, and a flag keeps them all.
  groups:
    a:
      nodes:
        pinned: {annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"}}
        free: {annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: "false"}}
  node-verdicts: {pinned: kept scale-down-disabled, free: unneeded empty}
  then:
    - at: 1h
      flags: [--scale-down-enabled=false]
      plan: []
      node-verdicts: {free: kept scale-down-disabled}

- shows: A node that is starting, or leaving already, is not removed.
  groups:
    a:
      nodes:
        young: {created: -1m, ready: false}
        deleted: {deleted: -1m}
        tainted: {taints: ["ToBeDeletedByClusterAutoscaler=1772366000:NoSchedule"]}
  flags: [--scale-down-unneeded-time=0s, --scale-down-unready-time=0s]
  plan: []
  node-verdicts: {young: kept starting, deleted: kept leaving, tainted: kept leaving}

- shows: A paused group keeps its nodes.
  groups: {a: {annotations: {cluster.x-k8s.io/paused: "true"}, nodes: {a1: {}}}}
  node-verdicts: {a1: kept group-paused}

- shows: A node is kept for a waiting pod that fits it, or is nominated for it.
  groups: {a: {nodes: {a1: {labels: {disk: ssd}}, a2: {}, a3: {}}}}
  workloads:
    choosy: {pending: 1, selector: {disk: ssd}}
    promised: {pending: 1, raw: {status: {nominatedNodeName: a2}}}
  node-verdicts: {a1: kept expects-pods, a2: kept expects-pods, a3: unneeded empty}

- shows: A full node with a pod nominated to it is no more than full.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    busy: {running: {a1: 1}, cpu: 4}
    web: {pending: 1, cpu: 4, priority: 100, raw: {status: {nominatedNodeName: a1}}}
  utilization: {a1: 100}
