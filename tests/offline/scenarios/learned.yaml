# What a group's nodes, present and past, say of the next one. `busy` fills nodes.

- shows: A live node beats the annotations, and pods are packed by its allocatable.
  groups: {a: {nodes: {a1: {allocatable: {cpu: 3900m}}}}}
  workloads: {busy: {running: {a1: 1}, cpu: 3}, web: {pending: 4, cpu: 2}}
  scale-up: {a: 4}
  templates:
    a:
      cpu: [4000 live-node used, 4000 upstream-annotation overridden]
      allocatable:cpu: 3900 live-node used
      label:kubernetes.io/hostname: []
  sql:
    SELECT source_key, raw_value FROM template_sources WHERE field = 'allocatable:cpu': a1 3900m

- shows: A group with a node needs no annotation.
  groups: {a: {capacity: {}, nodes: {a1: {}}}}
  workloads: {busy: {running: {a1: 1}, cpu: 4}, web: {pending: 5}}
  scale-up: {a: 2}

- shows: Numbers come from the newest node that is Ready and in service.
  groups:
    a:
      nodes:
        old: {created: -3d, allocatable: {cpu: 3100m}}
        new: {created: -2d, allocatable: {cpu: 3200m}}
        unready: {ready: false, allocatable: {cpu: 3300m}}
        cordoned: {cordoned: true, allocatable: {cpu: 3400m}}
        deleting: {deleted: -1m, allocatable: {cpu: 3500m}}
  templates: {a: {"allocatable:cpu": 3200 live-node used}}

- shows: Labels and taints are those that the nodes share, so one odd node poisons nothing.
  groups:
    a:
      node: {labels: {tier: web}, taints: ["team=a:NoSchedule"]}
      nodes:
        usual: {created: -2d}
        odd: {labels: {debug: "on"}, taints: ["team=a:NoSchedule", "quarantine:NoSchedule"]}
  workloads:
    busy: {running: {usual: 1, odd: 1}, cpu: 4}
    web: {pending: 1, selector: {tier: web}, tolerations: [team]}
    probe: {pending: 1, selector: {debug: "on"}, tolerations: [team, quarantine]}
  scale-up: {a: 1}
  verdicts: {web: scale-up a pending-pods, probe: unhelpable a node-selector}
  templates:
    a: {"taint:team": "a:NoSchedule live-node used", "taint:quarantine": [], "label:debug": []}

- shows: Taints that mark a stage of a node's life are not copied.
  flags: [--status-taint=patching]
  groups:
    a:
      nodes:
        a1:
          taints:
            - patching:NoSchedule
            - status-taint.cluster-autoscaler.kubernetes.io/busy:NoSchedule
            - node.kubernetes.io/memory-pressure:NoSchedule
            - DeletionCandidateOfClusterAutoscaler=1:PreferNoSchedule
  workloads: {web: {pending: 1}}
  scale-up: {a: 1}
  sql: {"SELECT field FROM template_sources WHERE field LIKE 'taint:%'": []}

- shows: A group whose only node is unready is built from its annotations.
  groups: {a: {nodes: {a1: {ready: false, capacity: {cpu: 1}}}}}
  workloads: {web: {pending: 1, cpu: 4}}
  scale-up: {a: 1}

- shows: An unready node is better than no template at all.
  groups: {a: {capacity: {}, nodes: {a1: {ready: false}}}}
  workloads: {web: {pending: 1, cpu: 4}}
  scale-up: {a: 1}

- shows: A group that has gone to zero keeps its real allocatable and labels.
  groups: {a: {nodes: {a1: {allocatable: {cpu: 3900m}, labels: {disk: ssd}}}}}
  then:
    - groups: {a: {nodes: null}}
      templates: {a: {"allocatable:cpu": 3900 remembered-node used}}
    - at: 30d
      workloads: {web: {pending: 2, cpu: 2, selector: {disk: ssd}}}
      scale-up: {a: 2}
      sql:
        ? SELECT source, source_key, first_run, last_run FROM template_sources
          WHERE field = 'allocatable:cpu' ORDER BY first_run
        : [live-node a1 1 1, remembered-node a1 2 -]

- shows: What was remembered lapses when the declared size changes, and does not come back.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi}, nodes: {a1: {allocatable: {cpu: 3900m}}}}}
  then:
    - groups: {a: {nodes: null}}
    - groups: {a: {capacity: {cpu: 8}}}
      workloads: {web: {pending: 1, cpu: 8}}
      scale-up: {a: 1}
      templates: {a: &declared {cpu: 8000 upstream-annotation used, "allocatable:cpu": []}}
    - templates: {a: *declared}

- shows: What was remembered lapses when the group names another infrastructure template.
  groups: {a: {nodes: {a1: {allocatable: {cpu: 3900m}}}}}
  then:
    - groups: {a: {nodes: null, template: {spec: {infrastructureRef: {name: bigger}}}}}
      templates: {a: {cpu: 4000 upstream-annotation used, "allocatable:cpu": []}}

- shows: New bounds are no change of template.
  groups: {a: {nodes: {a1: {allocatable: {cpu: 3900m}}}}}
  then:
    - groups: {a: {nodes: null, max: 20, annotations: {note: resized}}}
      templates: {a: {"allocatable:cpu": 3900 remembered-node used}}

- shows: Nodes older than a new declaration stop being a guide, and a newer node is one again.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi}, nodes: {a1: {capacity: {cpu: 4}}}}}
  workloads: {busy: {running: {a1: 1}, cpu: 4}}
  then:
    - groups: {a: {capacity: {cpu: 8}}}
      workloads: {web: {pending: 1, cpu: 6}}
      scale-up: {a: 1}
      templates: {a: {cpu: [8000 upstream-annotation used, 4000 live-node overridden]}}
    - at: 10m
      groups: {a: {nodes: {a2: {created: 5m, allocatable: {cpu: 7800m}}}}}
      templates: {a: {"allocatable:cpu": 7800 live-node used}}

- shows: A typo is no change, so the remembered node stands in for it and outlasts it.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi}, nodes: {a1: {allocatable: {cpu: 3900m}}}}}
  then:
    - groups: {a: {nodes: null, capacity: {memory: 16GB}}}
      workloads: {web: {pending: 2, cpu: 2}}
      scale-up: {a: 2}
      templates: {a: {memory: [17179869184 remembered-node used, "- upstream-annotation invalid"]}}
    - groups: {a: {capacity: {memory: 16Gi}}}
      templates: {a: {"allocatable:cpu": 3900 remembered-node used}}

- shows: A live node stands in for a malformed annotation.
  groups: {a: {capacity: {cpu: four, memory: 16Gi}, nodes: {a1: {capacity: {cpu: 4}}}}}
  workloads: {busy: {running: {a1: 1}, cpu: 4}, web: {pending: 1}}
  scale-up: {a: 1}
  faults: {}
  templates: {a: {cpu: [4000 live-node used, "- upstream-annotation invalid"]}}

- shows: A declared value that a new node refutes is drift, and attracts no more pods.
  groups:
    a: {capacity: {cpu: 4, memory: 16Gi, labels: tier=ml, gpu-count: 1, gpu-type: nvidia.com/gpu}}
  workloads:
    choosy: {pending: 1, selector: {tier: ml}}
    trainer: {pending: 1, requests: {nvidia.com/gpu: 1}}
  scale-up: {a: 1}
  then:
    - at: 30m
      groups: {a: {nodes: {a1: {created: 5m}}}}
      scale-up: {}
      verdicts: {choosy: unhelpable a node-selector, trainer: unhelpable a insufficient-resource}
      sql:
        ? SELECT field, status FROM template_sources WHERE note LIKE 'drift%' ORDER BY field
        : ["label:tier overridden", nvidia.com/gpu overridden]
    - groups: {a: {nodes: null}}
      scale-up: {}

- shows: A label declared after the nodes were made attracts pods.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi}, nodes: {a1: {}}}}
  workloads: {web: {pending: 1, selector: {tier: ml}}}
  scale-up: {}
  then:
    - groups: {a: {capacity: {labels: tier=ml}}}
      scale-up: {a: 1}

- shows: A group that spans zones keeps the set, and serves a zonal pod only as a last resort.
  flags: [--expander=priority]
  priorities: {9: [spread], 1: [east]}
  groups:
    spread:
      nodes:
        s1: {labels: {topology.kubernetes.io/zone: east}}
        s2: {labels: {topology.kubernetes.io/zone: west}}
    east: {capacity: {cpu: 4, memory: 16Gi, labels: topology.kubernetes.io/zone=east}}
  workloads:
    busy: {running: {s1: 1, s2: 1}, cpu: 4}
    web: {pending: 1, selector: {topology.kubernetes.io/zone: east}}
    far: {pending: 1, selector: {topology.kubernetes.io/zone: north}}
  scale-up: {east: 1}
  verdicts: {far: [unhelpable spread node-selector, unhelpable east node-selector]}
  templates:
    spread: {"label:topology.kubernetes.io/zone": [east live-node used, west live-node used]}
  then:
    - groups: {east: null}
      scale-up: {spread: 1}
    - groups: {spread: {nodes: {s1: null}}}
      workloads: {busy: {running: {s1: null}}}
      scale-up: {spread: 1}

- shows: A taint put on the only node later is not remembered, and one that it came with is.
  groups: {a: {nodes: {a1: {taints: ["dedicated=db:NoSchedule"]}}}}
  then:
    - groups: {a: {nodes: {a1: {taints: ["dedicated=db:NoSchedule", "maintenance:NoSchedule"]}}}}
    - groups: {a: {nodes: null}}
      workloads: {db: {pending: 1, tolerations: [dedicated]}, web: {pending: 1}}
      verdicts: {db: scale-up a pending-pods, web: unhelpable a untolerated-taint}
      templates: {a: {"taint:maintenance": []}}

- shows: A taint that a node gets while it starts is remembered.
  groups: {a: {nodes: {a1: {created: 0, ready: false}}}}
  then:
    - at: 3m
      groups: {a: {nodes: {a1: {ready: true, taints: ["dedicated=db:NoSchedule"]}}}}
    - at: 1h
      groups: {a: {nodes: null}}
      workloads: {web: {pending: 1}}
      verdicts: {web: unhelpable a untolerated-taint}

- shows: A node whose GPUs have gone out of service does not teach that the group has none.
  groups: {a: {nodes: {a1: {capacity: {nvidia.com/gpu: 1}}}}}
  then:
    - groups: {a: {nodes: {a1: {allocatable: {nvidia.com/gpu: 0}}}}}
    - groups: {a: {nodes: null}}
      workloads: {train: {pending: 1, requests: {nvidia.com/gpu: 1}}}
      scale-up: {a: 1}

- shows: After a change to what is declared, older nodes still give the zone and the architecture.
  groups:
    a:
      node: {labels: {topology.kubernetes.io/zone: east, kubernetes.io/arch: arm64}}
      nodes: {a1: {}}
  then:
    - groups: {a: {capacity: {cpu: 4, memory: 16Gi, maxPods: 100}}}
      workloads:
        busy: {running: {a1: 1}, cpu: 4}
        zonal: {pending: 1, selector: {topology.kubernetes.io/zone: east}}
        x86: {pending: 1, selector: {kubernetes.io/arch: amd64}}
      verdicts: {zonal: scale-up a pending-pods, x86: unhelpable a node-selector}

- shows: A node of last resort replaces a malformed value, and the weaker annotation does not.
  groups:
    a:
      capacity: {cpu: 4, memory: 8GB}
      openshift: {vCPU: 4, memoryMb: 65536}
      nodes: {a1: {cordoned: true, capacity: {memory: 8Gi}}}
  sql:
    SELECT source FROM template_sources WHERE (field, status) = ('memory', 'used'): live-node

- shows: The allocatable of an older node does not go with a newly declared capacity.
  groups: {a: {capacity: {cpu: 4}, nodes: {a1: {capacity: {cpu: 4}}}}}
  then:
    - groups: {a: {capacity: {cpu: 8}}}
      workloads: {web: {pending: 1, cpu: 6}}
      scale-up: {a: 1}

- shows: A label with several values serves the pods that accept them all.
  groups:
    a:
      annotations: {plimsoll.io/hourly-price: "1"}
      nodes:
        a1: {labels: {node.kubernetes.io/instance-type: k4, rack: one}}
        a2: {labels: {node.kubernetes.io/instance-type: k4a, rack: two}}
  daemonsets: {tuner: {cpu: 100m, selector: {node.kubernetes.io/instance-type: k4a}}}
  workloads:
    busy: {running: {a1: 1, a2: 1}, cpu: 4}
    either: {pending: 1, affinity: [["node.kubernetes.io/instance-type In k4 k4a"]]}
    racked: {pending: 1, affinity: [["rack Exists"]]}
    one: {pending: 1, selector: {rack: one}}
    neither: {pending: 1, affinity: [["node.kubernetes.io/instance-type NotIn k4 k4a"]]}
  verdicts: &several
    either: scale-up a pending-pods
    racked: scale-up a pending-pods
    one: unhelpable a node-selector
    neither: unhelpable a node-affinity
  says: {one: a node has rack=one or two}
  sql:
    SELECT daemon FROM template_daemons: kube-system/tuner
    SELECT instance_type FROM group_prices: "-"
  then:
    - groups: {a: {nodes: null}}
      workloads: {busy: null}
      verdicts: *several

- shows: A declared label that the newest node confirms has that one value.
  groups:
    a:
      capacity: {cpu: 4, memory: 16Gi, labels: release=new}
      nodes: {a1: {created: -2d, labels: {release: old}}, a2: {labels: {release: new}}}
  templates: {a: {"label:release": [new live-node used, new upstream-annotation overridden]}}

- shows: A label that names its node is there on a new node, with another value.
  groups:
    a:
      capacity: {cpu: 4, memory: 16Gi, labels: pool=worker-one.example}
      nodes:
        worker-one.example:
          labels:
            pool: worker-one.example
            lvm.example/node: worker-one.example
            lvm.example/short: worker-one
            lvm.example/disks: ssd-of-worker-one.example
            cloud.example/instance-id: i-0123
            role: worker
  workloads:
    busy: {running: {worker-one.example: 1}, cpu: 4}
    tied: {pending: 1, selector: {lvm.example/node: worker-one.example}}
    apart:
      pending: 2
      avoid: {apart: {over: host, topologyKey: lvm.example/node}}
      affinity: [["lvm.example/node Exists"]]
  <<: &own
    scale-up: {a: 2}
    verdicts: {tied: unhelpable a node-selector}
    sql:
      ? SELECT field FROM template_fields WHERE value = '(a new node)' ORDER BY 1
      : [label:cloud.example/instance-id, label:lvm.example/disks, label:lvm.example/node, label:lvm.example/short]
  then:
    - groups: {a: {nodes: null}}
      workloads: {busy: null}
      <<: *own

- shows: A label that differs on each of many nodes names them too, even once a single node is left.
  groups:
    a:
      nodes:
        a1: {labels: {serial: s1}}
        a2: {labels: {serial: s2}}
        a3: {labels: {serial: s3}}
        a4: {labels: {serial: s4}}
        a5: {labels: {serial: s5}}
        a6: {labels: {serial: s6}}
        a7: {labels: {serial: s7}}
        a8: {labels: {serial: s8}}
  templates: &serial {a: {"label:serial": (a new node) live-node used}}
  then:
    - groups: {a: {nodes: {a2: null, a3: null, a4: null, a5: null, a6: null, a7: null, a8: null}}}
      templates: *serial
    - groups: {a: {nodes: {a2: {labels: {serial: s1}}}}}
      templates: {a: {"label:serial": s1 live-node used}}

- shows: A group remembers the features that its newest node declares.
  groups: {a: {nodes: {a1: {raw: {status: {declaredFeatures: [RestartAllContainersOnContainerExits]}}}}}}
  then:
    - groups: {a: {nodes: null}}
      templates: {a: {"feature:RestartAllContainersOnContainerExits": 1 remembered-node used}}

- shows: A plain word that a node's name starts with is an ordinary label, unless the key says otherwise.
  groups:
    a: {nodes: {gpu.prod.example: {labels: {role: gpu, lvm.example/node: gpu}}}}
    b: {nodes: {monitoring.prod.example: {labels: {role: monitoring, kubernetes.io/hostname: monitoring}}}}
    c: {nodes: {db7.prod.example: {labels: {short: db7}}}}
  workloads:
    busy: {running: {gpu.prod.example: 1, monitoring.prod.example: 1}, cpu: 4}
    train: {pending: 1, selector: {role: gpu}}
    watch: {pending: 1, selector: {role: monitoring}}
  scale-up: {a: 1, b: 1}
  sql:
    ? SELECT field FROM template_fields WHERE value = '(a new node)' ORDER BY 1
    : [label:lvm.example/node, label:short]

- shows: A taint that one node has shown holds for an hour. Then the group is tried, as a last resort.
  flags: [--expander=priority]
  priorities: {9: [a], 1: [b]}
  groups: {a: {nodes: {a1: {created: -5m, taints: ["spot.example/interruption:NoSchedule"]}}}}
  then:
    - &held
      at: 59m
      groups: {a: {nodes: null}}
      workloads: {web: {pending: 1}}
      verdicts: {web: unhelpable a untolerated-taint}
    - at: 60m
      groups: {b: {}}
      scale-up: {b: 1}
    - groups: {b: null}
      scale-up: {a: 1}
      says: {web: if it comes up without the taint}
    - at: 70m
      groups: {a: {nodes: {a2: {created: 65m}}}}
      templates: {a: {"taint:spot.example/interruption": []}}

- shows: If the next node has the taint too, the group is never tried again.
  groups: {a: {nodes: {a1: &dedicated {created: -5m, taints: ["dedicated=db:NoSchedule"]}}}}
  then:
    - *held
    - at: 2h
      scale-up: {a: 1}
    - at: 125m
      groups: {a: {nodes: {a2: {<<: *dedicated, created: 124m}}}}
      scale-up: {}
    - at: 130m
      scale-up: {}
    - {<<: *held, at: 3h}
    - {<<: *held, at: 30d}

- shows: A taint that two nodes have shown, or that is declared, is never in doubt.
  groups:
    a: {nodes: {a1: *dedicated, a2: *dedicated}}
    b: {capacity: {cpu: 4, memory: 16Gi, taints: "dedicated=db:NoSchedule"}, nodes: {b1: *dedicated}}
  then:
    - groups: {a: {nodes: {a2: null}}}
    - at: 30d
      groups: {a: {nodes: null}, b: {nodes: null}}
      workloads: {web: {pending: 1}}
      verdicts: {web: [unhelpable a untolerated-taint, unhelpable b untolerated-taint]}

- shows: Nor is a taint that a node had beyond its first hour.
  groups:
    old: {nodes: {o1: {<<: *dedicated, created: -1d}}}
    watched: {nodes: {w1: *dedicated}}
  then:
    - at: 2h
    - at: 30d
      groups: {old: {nodes: null}, watched: {nodes: null}}
      workloads: {web: {pending: 1}}
      verdicts: {web: [unhelpable old untolerated-taint, unhelpable watched untolerated-taint]}

- shows: Several terms may accept a label's values between them, but must leave no combination out.
  groups: {a: {nodes: {a1: {labels: {type: k4, rack: one}}, a2: {labels: {type: k5, rack: two}}}}}
  workloads:
    busy: {running: {a1: 1, a2: 1}, cpu: 4}
    either: {pending: 1, affinity: [["type In k4"], ["type In k5"]]}
    partly: {pending: 1, affinity: [["type In k4"], ["type In k6"]]}
    paired: {pending: 1, affinity: [["type In k4", "rack In one"], ["type In k5", "rack In two"]]}
  verdicts:
    either: scale-up a pending-pods
    partly: unhelpable a node-affinity
    paired: unhelpable a node-affinity

- shows: A label that ties a volume to a group's only node names that node. Its pool or site does not.
  groups:
    a: {nodes: {a1: {labels: {csi.example/node: n-a1, k3s.io/internal-ip: 10.0.0.7, serial: 7f3c, pool: db, site: dc1}}}}
  volumes:
    by-name:
      claim: by-name
      raw:
        spec:
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
            {key: csi.example/node, operator: In, values: [n-a1]}]}]}}
    by-address:
      claim: by-address
      raw:
        spec:
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
            {key: k3s.io/internal-ip, operator: In, values: [10.0.0.7]}]}]}}
    by-serial:
      claim: by-serial
      raw:
        spec:
          csi: null
          local: {path: /data}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
            {key: serial, operator: In, values: [7f3c]}]}]}}
    by-pool:
      claim: by-pool
      raw:
        spec:
          csi: null
          local: {path: /data}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
            {key: pool, operator: In, values: [db]}]}]}}
    by-site:
      claim: by-site
      raw:
        spec:
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
            {key: site, operator: In, values: [dc1]}]}]}}
  workloads:
    busy: {running: {a1: 1}, cpu: 4}
    db: {pending: 1, claims: [by-serial]}
  <<: &pinned
    verdicts: {db: unhelpable a volume-node-affinity}
    sql:
      ? SELECT field FROM template_fields WHERE value = '(a new node)' ORDER BY 1
      : [label:csi.example/node, label:k3s.io/internal-ip, label:serial]
  then:
    - groups: {a: {nodes: null}}
      workloads: {busy: null}
      <<: *pinned
