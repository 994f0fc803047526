# Pods that are being resized in place.

- shows: A pod that shrinks holds its old size until the kubelet has applied the new one.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    api:
      running: {a1: 1}
      raw:
        status:
          containerStatuses: &holds-3
            [{name: main, allocatedResources: {cpu: 1}, resources: {requests: {cpu: 3}}}]
    web: {pending: 1, cpu: 2}
  scale-up: {a: 1}
  utilization: {a1: 75}
  then:
    - workloads:
        api:
          raw:
            status:
              containerStatuses: &holds-1
                [{name: main, allocatedResources: {cpu: 1}, resources: {requests: {cpu: 1}}}]
      verdicts: {web: fits a fits-node}
      utilization: {a1: 25}

- shows: A deferred resize takes its room at once, and an infeasible one never.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    api:
      running: {a1: 1}
      cpu: 3
      raw:
        status:
          containerStatuses: *holds-1
          conditions: [{type: PodResizePending, status: "True", reason: Deferred}]
    web: {pending: 1, cpu: 2}
  scale-up: {a: 1}
  then:
    - workloads:
        api:
          raw: {status: {conditions: &infeasible [{type: PodResizePending, status: "True", reason: Infeasible}]}}
      verdicts: {web: fits a fits-node}

- shows: No pod is drained into the room that a shrinking pod still holds.
  groups: {a: {nodes: {a1: {}}}}
  nodes: {spare: {}}
  workloads:
    api: {running: {spare: 1}, raw: {status: {containerStatuses: *holds-3}}}
    web: {running: {a1: 1}, cpu: 2}
  node-verdicts: {a1: kept no-room-elsewhere}

- shows: A pod whose resize is infeasible is drained only to where the new size fits.
  groups: {a: {nodes: {a1: {}}}}
  nodes: {spare: {}}
  workloads:
    api: {running: {a1: 1}, cpu: 6, raw: {status: {containerStatuses: *holds-1, conditions: *infeasible}}}
  node-verdicts: {a1: kept no-room-elsewhere}
  says: {a1: "at the size of its pending resize, fits on no other node; on spare: needs 6 CPUs"}
  then:
    - nodes: {spare: {capacity: {cpu: 8}}}
      node-verdicts: {a1: unneeded pods-fit-elsewhere}
