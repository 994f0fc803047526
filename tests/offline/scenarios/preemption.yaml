# Expendable pods give way only to pods that may preempt them.

- shows: A pod that never preempts needs a node, where one that may takes an expendable pod's room.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    filler: &filler {running: {a1: 1}, cpu: 3, priority: -100}
    report: {pending: 1, cpu: 2, spec: &never {preemptionPolicy: Never}}
    web: {pending: 1, cpu: 2}
  verdicts: {report: scale-up a pending-pods, web: fits a fits-node}

- shows: Pods that never preempt take what the expendable pods leave, and no more.
  groups: {a: {nodes: {a1: {}}}}
  workloads: {filler: *filler, report: {pending: 6, spec: *never}}
  verdicts: {report: [fits a fits-node, scale-up a pending-pods]}
  scale-up: {a: 2}

- shows: An expendable pod's ports and anti-affinity bar a pod that never preempts.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    filler: {running: {a1: 1}, priority: -100, ports: [80], avoid: {shunned: host}}
    proxy: {pending: 1, ports: [80], spec: *never}
    shunned: {pending: 1, spec: *never}
    plain: {pending: 1, spec: *never}
  verdicts: {proxy: scale-up a pending-pods, shunned: scale-up a pending-pods, plain: fits a fits-node}
  scale-up: {a: 1}

- shows: An expendable pod that is only nominated is in nobody's way.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    filler: {pending: 1, cpu: 3, priority: -100, raw: {status: {nominatedNodeName: a1}}}
    report: {pending: 1, cpu: 2, spec: *never}
  verdicts: {report: fits a fits-node}

- shows: A pod that never preempts is not drained to a node that expendable pods fill.
  groups: {a: {nodes: {a1: {}}}}
  nodes: {spare: {}}
  workloads:
    filler: {running: {spare: 1}, cpu: 3, priority: -100}
    report: {running: {a1: 1}, cpu: 2, spec: *never}
  node-verdicts: {a1: kept no-room-elsewhere}
  then:
    - workloads: {report: {spec: {preemptionPolicy: PreemptLowerPriority}}}
      node-verdicts: {a1: unneeded pods-fit-elsewhere}
