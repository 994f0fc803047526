# The two dialects of capacity annotation.

- shows: Upstream annotations describe a group at zero.
  groups: {a: {capacity: {cpu: 2500m, memory: 1.5Gi, ephemeral-disk: 100G, maxPods: 58}}}
  workloads: {web: {pending: 3}}
  scale-up: {a: 3}
  warnings: []
  templates:
    a:
      cpu: 2500 upstream-annotation used
      memory: 1610612736 upstream-annotation used
      ephemeral-storage: 100000000000 upstream-annotation used
      pods: [58 upstream-annotation used, 110 default overridden]

- shows: The old keys serve a Cluster API group too, and memoryMb counts MiB.
  groups: {a: {openshift: {vCPU: 2, memoryMb: 8192, GPU: 1, maxPods: 250}}}
  workloads: {web: {pending: 3}}
  scale-up: {a: 2}
  templates:
    a:
      cpu: 2000 openshift-annotation used
      memory: 8589934592 openshift-annotation used
      nvidia.com/gpu: 1 openshift-annotation used
      pods: [250 openshift-annotation used, 110 default overridden]

- shows: Upstream wins resource by resource, and the losers are recorded with their keys.
  groups: {a: {capacity: {memory: 8Gi}, openshift: {vCPU: 16, memoryMb: 65536}}}
  workloads: {web: {pending: 4, cpu: 4, memory: 4Gi}}
  scale-up: {a: 2}
  sql:
    ? SELECT field, value, source_key, raw_value, status FROM template_sources
      WHERE field IN ('cpu', 'memory') ORDER BY field, value
    : - cpu 16000 machine.openshift.io/vCPU 16 used
      - memory 8589934592 capacity.cluster-autoscaler.kubernetes.io/memory 8Gi used
      - memory 68719476736 machine.openshift.io/memoryMb 65536 overridden

- shows: Bare upstream memory is bytes, not MiB.
  groups: {a: {capacity: {cpu: 4, memory: 16384}}}
  workloads: {web: {pending: 1}}
  scale-up: {}
  templates: {a: {memory: 16384 upstream-annotation used}}
  verdicts: {web: unhelpable a insufficient-resource}

- shows: Zero and empty mean unset, in every key.
  groups:
    zero:
      capacity: {cpu: 0, memory: 0, maxPods: 0, gpu-count: 0}
      openshift: &old {vCPU: 2, memoryMb: 1024, maxPods: 30, GPU: 1}
    suffixed: {capacity: {cpu: 0m, memory: 0Mi}, openshift: *old}
    empty: {capacity: {cpu: "", memory: "", maxPods: "", gpu-count: ""}, openshift: *old}
    old-zero: {openshift: {vCPU: 2, memoryMb: 1024, maxPods: 0, GPU: 0}}
  faults: {}
  templates:
    zero: &fallen-back
      cpu: 2000 openshift-annotation used
      memory: 1073741824 openshift-annotation used
      pods: [30 openshift-annotation used, 110 default overridden]
      nvidia.com/gpu: 1 openshift-annotation used
    suffixed: *fallen-back
    empty: *fallen-back
    old-zero: {pods: 110 default used, nvidia.com/gpu: []}

- shows: A malformed upstream value does not fall back, and stops that group alone until it is mended.
  groups:
    bad: {capacity: {cpu: 4, memory: 16GB}, openshift: {memoryMb: 16384}}
    good: {max: 1}
  workloads: {web: {pending: 2, cpu: 4}}
  scale-up: {good: 1}
  faults: {bad: invalid-template}
  warnings: [MachineDeployment/fleet/bad, capacity.cluster-autoscaler.kubernetes.io/memory, 16GB]
  templates:
    bad: {memory: ["- upstream-annotation invalid", 17179869184 openshift-annotation overridden]}
  verdicts:
    web: [scale-up good pending-pods, unhelpable bad invalid-template, unhelpable good max-size]
  sql:
    SELECT source_key, raw_value FROM template_sources WHERE status = 'invalid':
      capacity.cluster-autoscaler.kubernetes.io/memory 16GB
  then:
    - groups: {bad: {capacity: {memory: 16Gi}}, good: {replicas: 1}}
      scale-up: {bad: 1}
      faults: {}

- shows: Every numeric key voids the template when it is malformed.
  groups:
    words: {capacity: {cpu: four, memory: 1Gi}}
    negative: {capacity: {cpu: -4, memory: 1Gi}}
    disk: {capacity: {cpu: 4, memory: 1Gi, ephemeral-disk: 10 GiB}}
    pods: {capacity: {cpu: 4, memory: 1Gi, maxPods: 1k}}
    gpus: {capacity: {cpu: 4, memory: 1Gi, gpu-count: 0.5, gpu-type: nvidia.com/gpu}}
    suffix: {openshift: {vCPU: 4, memoryMb: 16Gi}}
    overflow: {openshift: {vCPU: 4, memoryMb: 9223372036854775807}}
  workloads: {web: {pending: 1}}
  scale-up: {}
  faults: {words: invalid-template, negative: invalid-template, disk: invalid-template,
           pods: invalid-template, gpus: invalid-template, suffix: invalid-template,
           overflow: invalid-template}

- shows: A malformed old key is harmless behind a valid new one.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi}, openshift: {memoryMb: lots}}}
  workloads: {web: {pending: 1}}
  scale-up: {a: 1}
  templates: {a: {memory: [17179869184 upstream-annotation used, "- openshift-annotation invalid"]}}

- shows: CPU and memory are both required.
  groups: {no-cpu: {capacity: {memory: 1Gi}}, no-memory: {capacity: {cpu: 1}}, bare: {capacity: {}}}
  workloads: {web: {pending: 1, cpu: 0, memory: 0}}
  scale-up: {}
  faults: {no-cpu: no-template, no-memory: no-template, bare: no-template}

- shows: Cluster API needs a GPU's type as well as its count.
  groups:
    typed: {capacity: {cpu: 4, memory: 16Gi, gpu-count: 2, gpu-type: amd.com/gpu}}
    untyped: {capacity: {cpu: 4, memory: 16Gi, gpu-count: 2}}
  workloads:
    amd: {pending: 3, requests: {amd.com/gpu: 1}}
    nvidia: {pending: 1, requests: {nvidia.com/gpu: 1}}
  scale-up: {typed: 2}
  verdicts:
    nvidia: [unhelpable typed insufficient-resource, unhelpable untyped insufficient-resource]

- shows: Bad items among labels and taints are recorded, and skip only themselves.
  groups:
    a:
      capacity:
        cpu: 4
        memory: 16Gi
        labels: tier=ml,orphan,note=two words,empty=
        taints: gpu=yes:NoSchedule,bare:NoExecute,odd=1:Sometimes,-key=1:NoSchedule
  workloads: {web: {pending: 1, selector: {tier: ml, empty: ""}, tolerations: [gpu, bare]}}
  scale-up: {a: 1}
  warnings: [orphan, "odd=1:Sometimes"]
  templates:
    a:
      label:tier: ml upstream-annotation used
      label:orphan: "- upstream-annotation invalid"
      label:note: "- upstream-annotation invalid"
      taint:gpu: yes:NoSchedule upstream-annotation used
      taint:bare: ":NoExecute upstream-annotation used"
      taint:odd: "- upstream-annotation invalid"
      taint:-key: "- upstream-annotation invalid"
  then:
    - warnings: []
