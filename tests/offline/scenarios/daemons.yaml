# The room that a new node loses before any waiting pod arrives.

- shows: DaemonSets take room on a new node, and nothing else does.
  groups: {a: {}}
  workloads: {web: {pending: 12}}
  scale-up: {a: 3}
  then:
    - daemonsets: {logs: {cpu: 100m, memory: 64Mi}}
      scale-up: {a: 4}
      sql:
        SELECT daemon, cpu, memory FROM template_daemons: kube-system/logs 100 67108864

- shows: A DaemonSet counts only where its selector and tolerations let it run.
  groups:
    plain: {}
    gpu: {capacity: {cpu: 4, memory: 16Gi, labels: gpu=yes, taints: "gpu:NoSchedule"}}
  daemonsets:
    driver: {selector: {gpu: "yes"}, tolerations: [gpu]}
    logs: {}
    network: {tolerations: [{operator: Exists}]}
  sql:
    SELECT node_group, daemon FROM template_daemons ORDER BY 1, 2:
      - MachineDeployment/fleet/gpu kube-system/driver
      - MachineDeployment/fleet/gpu kube-system/network
      - MachineDeployment/fleet/plain kube-system/logs
      - MachineDeployment/fleet/plain kube-system/network

- shows: A DaemonSet that already runs on the group's node is counted once.
  groups: {a: {nodes: {a1: {}}}}
  daemonsets: {logs: {running: {a1: 1}}}
  workloads: {busy: {running: {a1: 3}}, web: {pending: 6}}
  scale-up: {a: 2}

- shows: A DaemonSet's limit stands for the request that it leaves out.
  groups: {a: {}}
  daemonsets: {logs: {spec: {containers: [{name: main, resources: {limits: {cpu: "2"}}}]}}}
  workloads: {web: {pending: 4}}
  scale-up: {a: 2}

- shows: A static pod on the group's node is expected on the next.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    proxy: {owner: Node, running: {a1: 1}, cpu: 2}
    busy: {running: {a1: 2}}
    web: {pending: 6}
  scale-up: {a: 3}

- shows: A pod that fits only a node without its daemons gets none.
  groups: {a: {}}
  daemonsets: {logs: {cpu: 1m}}
  workloads: {web: {pending: 1, cpu: 4}}
  scale-up: {}
  verdicts: {web: unhelpable a insufficient-resource}

- shows: Daemons take places as well as CPU.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi, maxPods: 3}}}
  daemonsets: {logs: {cpu: 0, memory: 0}}
  workloads: {web: {pending: 6, cpu: 10m}}
  scale-up: {a: 3}

- shows: A remembered node keeps its static pods.
  groups: {a: {nodes: {a1: {}}}}
  workloads: {proxy: {owner: Node, running: {a1: 1}, cpu: 2}}
  then:
    - groups: {a: {nodes: null}}
      workloads: {proxy: null, web: {pending: 6}}
      scale-up: {a: 3}

- shows: A daemon that runs larger than its template counts as it runs, until its DaemonSet goes.
  groups: {a: {nodes: {a1: {}}}}
  daemonsets:
    agent:
      cpu: 100m
      running: {a1: 1}
      raw: {spec: {containers: [{name: main, resources: {requests: {cpu: "1"}}}]}}
  workloads: {web: {pending: 1, cpu: 3500m}}
  scale-up: {}
  sql: {SELECT cpu FROM template_daemons WHERE last_run IS NULL: 1000}
  then:
    - groups: {a: {nodes: null}}
      daemonsets: {agent: {running: null}}
      scale-up: {}
    - scale-up: {}
    - daemonsets: null
      scale-up: {a: 1}

- shows: A daemon that asks for what a group does not declare takes its room, unless that is a GPU.
  groups: {a: {}}
  daemonsets:
    logs: {requests: {ephemeral-storage: 200Mi}}
    mounts: {requests: {example.com/fuse: 1, hugepages-2Mi: 64Mi}}
    probe: {requests: {nvidia.com/gpu: 1}}
  workloads: {web: {pending: 4}}
  scale-up: {a: 2}
  sql: {SELECT daemon FROM template_daemons ORDER BY 1: [kube-system/logs, kube-system/mounts]}

- shows: It takes none once a node has shown that the group lacks the resource, or has too little.
  groups:
    seen: {nodes: {s1: {}}}
    small: {infrastructure: {capacity: {cpu: "4", memory: 16Gi, example.com/fuse: "1"}}}
  daemonsets: {mounts: {requests: {example.com/fuse: 2}}}
  sql: &none {SELECT daemon FROM template_daemons: []}
  then:
    - groups: {seen: {nodes: null}}
      sql: *none

- shows: Daemons that exclude each other take the room of the larger, in each resource.
  groups:
    a:
      nodes:
        a1: {labels: {type: k4, topology.kubernetes.io/zone: east}}
        a2: {labels: {type: k5, topology.kubernetes.io/zone: west}}
  daemonsets:
    logs: {cpu: 100m, memory: 1Gi}
    for-k4: {cpu: 1, memory: 2Gi, selector: {type: k4}}
    for-k5: {cpu: 900m, memory: 3Gi, selector: {type: k5}}
  workloads:
    busy: {running: {a1: 1, a2: 1}, cpu: 4}
    web: {pending: 1, cpu: 2900m, memory: 12Gi}
    wide: {pending: 1, cpu: 2901m}
    deep: {pending: 1, memory: 12289Mi}
  scale-up: {a: 1}
  verdicts:
    web: scale-up a pending-pods
    wide: unhelpable a insufficient-resource
    deep: unhelpable a insufficient-resource

- shows: Daemons that select by different labels may meet on one node.
  groups:
    a:
      nodes:
        a1: {labels: {type: k4, topology.kubernetes.io/zone: east}}
        a2: {labels: {type: k5, topology.kubernetes.io/zone: west}}
  daemonsets:
    for-k5: {cpu: 1, selector: {type: k5}}
    for-east: {cpu: 500m, selector: {topology.kubernetes.io/zone: east}}
    for-west: {cpu: 200m, selector: {topology.kubernetes.io/zone: west}}
  sql: {SELECT sum(cpu) FROM template_daemons: 1500}
