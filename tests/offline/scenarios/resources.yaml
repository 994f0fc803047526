# How much room pods take. A node has 4 CPUs and 16Gi unless its group says otherwise.

- shows: Quantities are exact, so a thousandth of a CPU or one byte decides.
  groups: {a: {}}
  workloads:
    exact: {pending: 1, cpu: 4000m, memory: 17179869184}
    more-cpu: {pending: 1, cpu: 4001m}
    more-memory: {pending: 1, memory: 17179869185}
    absurd: {pending: 1, cpu: 9E, memory: 100Ei}
  scale-up: {a: 1}
  verdicts:
    exact: scale-up a pending-pods
    more-cpu: &too-large unhelpable a insufficient-resource
    more-memory: *too-large
    absurd: *too-large

- shows: Forty tenths of a CPU fill one node.
  groups: {a: {}}
  workloads: {web: {pending: 40, cpu: 0.1, memory: 1Mi}}
  scale-up: {a: 1}

- shows: Large pods are packed first, and small ones fill the gaps.
  groups: {a: {}}
  workloads: {a-small: {pending: 3, cpu: 1}, b-large: {pending: 3, cpu: 3}}
  scale-up: {a: 3}

- shows: A pod needs its largest init container, or the sum of its containers.
  groups: {a: {}}
  workloads:
    web:
      pending: 4
      spec:
        initContainers: [&two {resources: {requests: {cpu: "2"}}}, *two]
  scale-up: {a: 2}
  then:
    - workloads: {web: {spec: {containers: [*two, &one {resources: {requests: {cpu: "1"}}}]}}}
      scale-up: {a: 4}

- shows: A sidecar runs beside the containers, and beside the init containers after it.
  groups: {a: {}}
  workloads:
    before:
      pending: 1
      spec:
        initContainers:
          - &sidecar {restartPolicy: Always, resources: {requests: {cpu: "2"}}}
          - &setup {resources: {requests: {cpu: "3"}}}
    after: {pending: 1, spec: {initContainers: [*setup, *sidecar]}}
    beside: {pending: 1, cpu: 3, spec: {initContainers: [*sidecar]}}
  verdicts: {before: *too-large, after: scale-up a pending-pods, beside: *too-large}

- shows: Overhead is added to each pod.
  groups: {a: {}}
  workloads: {web: {pending: 12, spec: {overhead: {cpu: 250m}}}}
  scale-up: {a: 4}

- shows: Extended resources and disk are packed like CPU, and a request for none needs none.
  groups:
    gpu: {capacity: {cpu: 64, memory: 64Gi, gpu-count: 4, gpu-type: nvidia.com/gpu, labels: is=gpu}}
    disk: {capacity: {cpu: 64, memory: 64Gi, ephemeral-disk: 100Gi, labels: is=disk}}
  workloads:
    trainer: {pending: 5, requests: {nvidia.com/gpu: 2}}
    builder: {pending: 4, requests: {ephemeral-storage: 50Gi, nvidia.com/gpu: 0}}
    paged: {pending: 1, requests: {hugepages-2Mi: 2Mi}}
  scale-up: {gpu: 3, disk: 2}
  verdicts: {paged: [unhelpable gpu insufficient-resource, unhelpable disk insufficient-resource]}

- shows: Pods that ask for nothing are still limited by the pod count.
  groups: {a: {}}
  workloads: {web: {pending: 111, cpu: 0, memory: 0}}
  scale-up: {a: 2}

- shows: Free room on present nodes is used first, in a group or not, unless they are cordoned.
  groups: {a: {nodes: {a1: {}}}}
  nodes: {loner: {}, closed: {cordoned: true}}
  workloads: {busy: {running: {a1: 2, loner: 3}}, web: {pending: 4}}
  scale-up: {a: 1}
  sql:
    SELECT verdict, count(*) FROM pod_verdicts GROUP BY 1: [fits 3, scale-up 1]

- shows: Finished and expendable pods take no room.
  groups: {a: {nodes: {a1: {}}}}
  workloads:
    done: {running: {a1: 1}, cpu: 4, raw: {status: {phase: Succeeded}}}
    crashed: {running: {a1: 1}, cpu: 4, raw: {status: {phase: Failed}}}
    filler: {running: {a1: 1}, cpu: 4, priority: -11}
    web: {pending: 1, cpu: 4}
  scale-up: {}
  verdicts: {web: fits a fits-node}

- shows: Only pods that the scheduler has given up on get a node.
  groups: {a: {}}
  daemonsets: {logs: {pending: 1}}
  workloads:
    unseen: {pending: 1, raw: {status: {conditions: []}}}
    gated:
      pending: 1
      spec: {schedulingGates: [{name: quota}]}
      raw: {status: {conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated}]}}
    filler: {pending: 1, priority: -11}
    deleted: {pending: 1, raw: {metadata: {deletionTimestamp: "2026-03-01T11:59:00Z"}}}
  scale-up: {}
  verdicts:
    logs: ignored - daemon-pod
    unseen: ignored - not-marked-unschedulable
    gated: ignored - scheduling-gated
    filler: ignored - expendable
    deleted: []
  then:
    - flags: [--expendable-pods-priority-cutoff=-11]
      scale-up: {a: 1}
