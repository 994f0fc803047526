# Extended resources that DRA provides.

- shows: A pod that holds devices behind an extended resource keeps its node.
  groups: {a: {nodes: {a1: {}}}}
  nodes: {spare: {capacity: {example.com/card: 1}}}
  workloads:
    trainer:
      running: {a1: 1}
      requests: {example.com/card: 1}
      raw: {status: {extendedResourceClaimStatus: {resourceClaimName: trainer-extended}}}
  node-verdicts: {a1: kept dra-unsupported}

- shows: So does one whose status does not say so, if a class names the resource and its node offers none.
  groups: {a: {nodes: {a1: {}, plugin: {capacity: {example.com/card: 1}}}}}
  nodes: {spare: {capacity: {example.com/card: 2}}}
  objects:
    class:
      apiVersion: resource.k8s.io/v1
      kind: DeviceClass
      metadata: {name: card}
      spec: {extendedResourceName: example.com/card}
  workloads: {trainer: {running: {a1: 1, plugin: 1}, requests: {example.com/card: 1}}}
  node-verdicts: {a1: kept dra-unsupported, plugin: unneeded pods-fit-elsewhere}

- shows: A pod that asks for a device class by its name uses DRA.
  groups: {a: {}}
  workloads: {trainer: {pending: 1, requests: {deviceclass.resource.kubernetes.io/card: 1}}}
  verdicts: {trainer: ignored - dra-unsupported}

- shows: A class's extended resource means DRA, unless a node or a group offers it.
  groups: {a: {}}
  workloads: {trainer: {pending: 1, requests: {nvidia.com/gpu: 1}}, web: {pending: 1}}
  verdicts: {trainer: unhelpable a insufficient-resource}
  then:
    - objects:
        class:
          apiVersion: resource.k8s.io/v1
          kind: DeviceClass
          metadata: {name: gpu}
          spec: {extendedResourceName: nvidia.com/gpu}
      verdicts: {trainer: ignored - dra-unsupported, web: scale-up a pending-pods}
    - nodes: {plugin: {capacity: {nvidia.com/gpu: 1}}}
      verdicts: {trainer: fits - fits-node}
    - nodes: {plugin: null}
      groups: {gpus: {capacity: {cpu: 4, memory: 16Gi, gpu-count: 1, gpu-type: nvidia.com/gpu}}}
      verdicts: {trainer: scale-up gpus pending-pods}
