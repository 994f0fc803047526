# A node's first minutes: what it lacks for now, and the taints that come and go.

- shows: A node that lacks a label of its group is starting for two minutes after it turns Ready.
  groups:
    a:
      capacity: {cpu: 4, memory: 16Gi, labels: disk=fast}
      nodes:
        a1:
          created: -5m
          raw: {status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T12:00:00Z"}]}}
    b: {capacity: {cpu: 16, memory: 64Gi, labels: disk=fast}}
  workloads: {db: {pending: 1, selector: {disk: fast}}}
  scale-up: {}
  verdicts: {db: fits a fits-upcoming-node}
  then:
    - at: 1m59s
      scale-up: {}
    - at: 2m
      health: {a: {ready: 1}}
      scale-up: {b: 1}

- shows: A new node does not erase the labels, devices and volume limits that its group remembers.
  groups:
    a: {nodes: {a1: &whole {labels: {disk: fast}, capacity: {example.com/fpga: 1}, attachable: {disk.example: 8}}}}
  then:
    - groups: {a: {nodes: null}}
    - at: 1h
      groups: {a: {nodes: {a2: {created: 1h}}}}
      workloads: {db: {pending: 1, selector: {disk: fast}, requests: {example.com/fpga: 1}}}
      <<: &awaited {scale-up: {}, verdicts: {db: fits a fits-upcoming-node}}
    - at: 1h10s
      groups: {a: {nodes: {a2: {labels: {disk: fast}, attachable: {disk.example: 8}}}}}
      <<: *awaited
    - at: 1h20s
      groups: {a: {nodes: {a2: {capacity: {example.com/fpga: 1}, attachable: null}}}}
      <<: *awaited
    - at: 1h30s
      groups: {a: {nodes: {a2: *whole}}}
      verdicts: {db: fits a fits-node}

- shows: On an empty database, a settled node outweighs one that has just turned Ready.
  groups: {a: {nodes: {old: {labels: {disk: fast}}, young: {created: -10s}}}}
  templates: {a: {"label:disk": fast live-node used}}
  then:
    - at: 2m
      templates: {a: {"label:disk": []}}

- shows: On an empty database, a young node is awaited for what its settled siblings share.
  groups:
    a:
      nodes:
        old: &whole-sibling {labels: {disk: fast}, capacity: {example.com/fpga: 1}, attachable: {disk.example: 8}}
        odd: {<<: *whole-sibling, labels: {disk: fast, canary: "yes"}}
        whole: {<<: *whole-sibling, created: -10s}
        no-label: {<<: *whole-sibling, created: -10s, labels: {}}
        no-device: {<<: *whole-sibling, created: -10s, capacity: {}}
        no-limit: {created: -10s, labels: {disk: fast}, capacity: {example.com/fpga: 1}}
  workloads: {db: {running: {old: 1, odd: 1, whole: 1}, pending: 3, cpu: 3, selector: {disk: fast}}}
  scale-up: {}
  sql: {"SELECT node FROM instances WHERE state = 'starting' ORDER BY 1": [no-device, no-label, no-limit]}
  then:
    - scale-up: {}

- shows: On an empty database, it is awaited for a sibling's GPU until its startup time is over.
  groups: {a: {nodes: {old: {capacity: {nvidia.com/gpu: 1}}, young: {created: -5m}, younger: {created: -4m}}}}
  workloads: {train: {running: {old: 1}, pending: 2, requests: {nvidia.com/gpu: 1}}}
  scale-up: {}
  verdicts: {train: fits a fits-upcoming-node}
  then:
    - at: 12m
      health: {a: {ready: 3}}

- shows: The pods of a node that is settling take room on it.
  groups: {a: {nodes: {old: {labels: {disk: fast}}, young: {created: -10s}}}}
  workloads: {web: {running: {old: 1, young: 1}, pending: 1, cpu: 3}}
  health: {a: {upcoming: 1}}
  scale-up: {a: 1}
  then:
    - workloads: {web: {pending: 0}, small: {pending: 1, cpu: 500m, selector: {disk: fast}}, filler: {running: {old: 1}, cpu: 1}}
      scale-up: {}
      verdicts: {small: fits a fits-upcoming-node}

- shows: A node is starting while an agent's taint says that it is not ready, and that is never remembered.
  groups:
    a: {nodes: {a1: {created: -3m, taints: ["node.cilium.io/agent-not-ready=true:NoSchedule"]}}}
  workloads: {web: {pending: 1}}
  verdicts: {web: fits a fits-upcoming-node}
  then:
    - at: 13m
      health: {a: {unready: 1}}
    - at: 1h
      groups: {a: {nodes: null}}
      scale-up: {a: 1}

- shows: A taint that a node loses as it settles orders nothing elsewhere, and is never learned.
  groups:
    a: {nodes: {a1: {created: 0, taints: ["cni.example/booting:NoSchedule"]}}}
    b: {}
  workloads: {web: {pending: 1}}
  scale-up: {}
  then:
    - groups: {a: {nodes: {a1: {taints: []}}}}
      verdicts: {web: fits a fits-node}
      templates: {a: {"taint:cni.example/booting": []}}

- shows: A taint that a node has from its start, and keeps, is remembered.
  groups: {a: {nodes: {a1: {created: 0, taints: ["dedicated=db:NoSchedule"]}}}}
  then:
    - at: 3m
    - &stays-at-zero
      at: 1h
      groups: {a: {nodes: null}}
      workloads: {web: {pending: 1}}
      verdicts: {web: unhelpable a untolerated-taint}

- shows: So is one that it gets as it settles, once that has lasted five minutes.
  groups: {a: {nodes: {a1: {created: 0}}}}
  then:
    - groups: {a: {nodes: {a1: {taints: ["dedicated=db:NoSchedule"]}}}}
    - at: 6m
    - *stays-at-zero

- shows: The notice of an interruption is not remembered, however early it comes.
  groups: {a: {nodes: {a1: {created: 0}}}}
  then:
    - groups: {a: {nodes: {a1: {taints: ["spot.example/interruption:NoSchedule"]}}}}
    - at: 3m
    - &grows-again
      at: 1h
      groups: {a: {nodes: null}}
      workloads: {web: {pending: 1}}
      scale-up: {a: 1}

- shows: Nor is a taint that comes after a node has settled, however long it stays.
  groups: {a: {nodes: {a1: {created: -4m}}}}
  then:
    - groups: {a: {nodes: {a1: {taints: ["maintenance:NoSchedule"]}}}}
    - at: 10m
    - *grows-again

- shows: Nor is a well-known notice, even on a node that is first seen with it.
  groups: {a: {nodes: {a1: {taints: ["aws-node-termination-handler/spot-itn:NoSchedule"]}}}}
  then: [*grows-again]

- shows: A taint that is set on initialization keeps no pod from a group, and its node is starting.
  groups:
    a:
      template: &once {spec: {taints: [{key: driver, effect: NoSchedule, propagation: OnInitialization}]}}
    b: {template: {spec: {taints: [{key: driver, effect: NoSchedule, propagation: Always}]}}}
  workloads: {web: {pending: 1}}
  scale-up: {a: 1}
  then:
    - at: 10m
      groups: {a: {nodes: {a1: {created: 2m, taints: ["driver:NoSchedule"]}}}}
      scale-up: {}
      verdicts: {web: fits a fits-upcoming-node}
    - groups: {a: {nodes: {a1: {taints: []}}}}
      verdicts: {web: fits a fits-node}

- shows: If it outlasts the startup time, it counts while its nodes live.
  groups: {a: {template: *once, nodes: {a1: {taints: ["driver:NoSchedule"]}}}}
  workloads: {web: {pending: 1}}
  health: {a: {ready: 1}}
  verdicts: {web: unhelpable a untolerated-taint}
  then: [*grows-again]

- shows: The annotation of taints says that it is there to stay.
  groups: {a: {template: *once, capacity: {cpu: 4, memory: 16Gi, taints: "driver:NoSchedule"}}}
  workloads: {web: {pending: 1}}
  verdicts: {web: unhelpable a untolerated-taint}
  then:
    - at: 5m
      groups: {a: {nodes: {a1: {created: 5m, taints: ["driver:NoSchedule"]}}}}
      health: {a: {ready: 1}}
