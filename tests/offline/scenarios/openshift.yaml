# OpenShift's Machine API, and the Cluster API objects that mirror it.

- shows: A MachineSet with only the old keys grows from zero, with all of its labels and taints.
  flags: [--cloud-provider=openshift]
  groups:
    a:
      api: openshift
      openshift: {vCPU: 4, memoryMb: 16384}
      template:
        spec: {metadata: {labels: {tier: ml}}, taints: [{key: team, value: ml, effect: NoSchedule}]}
  workloads:
    trainer: {pending: 5, selector: {tier: ml}, tolerations: [team]}
    web: {pending: 1}
  verdicts: {web: unhelpable a untolerated-taint}
  sql:
    SELECT node_group, delta FROM decisions WHERE kind = 'scale-up':
      MachineSet/openshift-machine-api/a 2

- shows: The Machine API's GPUs are always nvidia.com/gpu.
  flags: [--cloud-provider=openshift]
  groups:
    a:
      api: openshift
      capacity: {cpu: 4, memory: 16Gi, gpu-count: 2, gpu-type: amd.com/gpu}
      openshift: {GPU: 8}
  templates:
    a:
      nvidia.com/gpu: [2 upstream-annotation used, 8 openshift-annotation overridden]
      amd.com/gpu: []

- shows: Each provider sees only its own groups, unless CAPI_GROUP names the Machine API.
  groups: {capi: {}, mapi: {api: openshift}, astray: {api: openshift, namespace: default}}
  groups-found: [capi]
  then:
    - flags: [--cloud-provider=openshift]
      groups-found: [mapi]
    - flags: []
      env: {CAPI_GROUP: machine.openshift.io}
      groups-found: [mapi, astray]

- shows: Of a mirrored pair, only the authoritative MachineSet is scaled.
  flags: [--cloud-provider=openshift]
  groups:
    original: {api: openshift, name: a, raw: {spec: {authoritativeAPI: MachineAPI}}}
    mirror: {kind: MachineSet, name: a, namespace: openshift-cluster-api}
  workloads: {web: {pending: 20, cpu: 4}}
  sql: {"SELECT node_group, delta FROM decisions": MachineSet/openshift-machine-api/a 10}
  then:
    - groups: {original: {raw: {spec: {authoritativeAPI: ClusterAPI}}}}
      sql:
        SELECT node_group, delta FROM decisions WHERE run_id = 2:
          MachineSet/openshift-cluster-api/a 10
    - env: {OPENSHIFT_CLUSTERAPI_DISABLE: "1"}
      groups-found: []

- shows: The Cluster API half takes only MachineSets of its own namespace.
  flags: [--cloud-provider=openshift]
  groups:
    set: {kind: MachineSet, namespace: openshift-cluster-api}
    deployment: {namespace: openshift-cluster-api}
    elsewhere: {kind: MachineSet}
  groups-found: [set]

- shows: The Machine API heeds neither discovery specs nor Cluster API's pause.
  flags: [--cloud-provider=openshift, "--node-group-auto-discovery=clusterapi:team=nobody"]
  groups: {a: {api: openshift, annotations: {cluster.x-k8s.io/paused: "true"}}}
  workloads: {web: {pending: 1}}
  scale-up: {a: 1}

- shows: A node names its Machine as namespace/name, and errorMessage marks a failure.
  flags: [--cloud-provider=openshift]
  groups:
    a:
      api: openshift
      nodes:
        a1:
          annotations: {machine.openshift.io/machine: openshift-machine-api/a1}
          machine: {spec: {providerID: ""}, status: {nodeRef: {name: ""}}}
        a2: {registered: false, created: -1m, machine: {status: {phase: Failed, errorMessage: quota}}}
  sql: {"SELECT machine, node, state FROM instances ORDER BY 1": [a1 a1 ready, a2 - failed]}

- shows: What was remembered lapses when the provider spec changes.
  flags: [--cloud-provider=openshift]
  groups: {a: {api: openshift, nodes: {a1: {allocatable: {cpu: 3500m}}}}}
  then:
    - groups: {a: {nodes: null}}
      templates: {a: {"allocatable:cpu": 3500 remembered-node used}}
    - groups: {a: {template: {spec: {providerSpec: {value: {instanceType: large}}}}}}
      templates: {a: {"allocatable:cpu": []}}
