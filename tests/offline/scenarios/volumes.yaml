# Where a pod's volumes let it go.

- shows: A bound volume's node affinity picks the zone.
  groups: &zones {east: {zone: east}, west: {zone: west}}
  volumes: {disk: {claim: data, zone: west}}
  workloads: &db {db: {pending: 1, claims: [data]}}
  scale-up: {west: 1}
  then:
    - groups: {west: null}
      verdicts: {db: unhelpable east volume-node-affinity}

- shows: A bound volume's zone label picks the zone, and may name several.
  groups: *zones
  volumes: {disk: {claim: data, raw: {metadata: {labels: {topology.kubernetes.io/zone: north__west}}}}}
  workloads: *db
  scale-up: {west: 1}
  then:
    - groups: {west: null}
      verdicts: {db: unhelpable east volume-zone}

- shows: A node without zone labels takes a volume that has one.
  groups: {a: {}}
  volumes: {disk: {claim: data, raw: {metadata: {labels: {topology.kubernetes.io/zone: west}}}}}
  workloads: *db
  scale-up: {a: 1}

- shows: No node helps a claim that is missing, being deleted, or should have been bound at once.
  groups: {a: {}}
  classes: {lazy: {}, eager: {volumeBindingMode: Immediate}}
  claims:
    unbound: {class: eager}
    deleted: {class: lazy, raw: {metadata: {deletionTimestamp: "2026-03-01T11:00:00Z"}}}
  workloads:
    missing: {pending: 1, claims: [missing]}
    unbound: {pending: 1, claims: [unbound]}
    deleted: {pending: 1, claims: [deleted]}
  verdicts: {missing: &unavailable unhelpable a volume-unavailable, unbound: *unavailable, deleted: *unavailable}

- shows: A claim that waits for its pod gets a node where its class can make a volume.
  groups: *zones
  classes:
    zonal:
      allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [west]}]}]
  claims: {data: {class: zonal}}
  workloads: *db
  scale-up: {west: 1}
  then:
    - groups: {west: null}
      verdicts: {db: unhelpable east volume-binding}

- shows: A class that makes no volumes needs a free one that is large enough and in reach.
  groups: *zones
  classes: {static: {provisioner: kubernetes.io/no-provisioner}}
  volumes: {small: {class: static, zone: east, size: 9Gi}, large: {class: static, zone: west}}
  claims: {data: {class: static}}
  workloads: *db
  scale-up: {west: 1}
  then:
    - claims: {data: {mode: ReadWriteMany}}
      verdicts: {db: [unhelpable east volume-binding, unhelpable west volume-binding]}

- shows: A driver that reports its capacity must have room in the zone.
  groups: *zones
  classes: {fast: {}}
  claims: {data: {class: fast}}
  objects:
    driver:
      {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {storageCapacity: true}}
    room:
      apiVersion: storage.k8s.io/v1
      kind: CSIStorageCapacity
      metadata: {name: west, namespace: kube-system}
      storageClassName: fast
      nodeTopology: {matchLabels: {topology.kubernetes.io/zone: west}}
      capacity: 10Gi
  workloads: *db
  scale-up: {west: 1}
  then:
    - claims: {data: {size: 11Gi}}
      verdicts: {db: [unhelpable east volume-binding, unhelpable west volume-binding]}

- shows: A claim whose volume is being made for one node gets no other.
  groups: {a: {}}
  classes: {fast: {}}
  claims: {data: {class: fast, raw: {metadata: {annotations: {volume.kubernetes.io/selected-node: old}}}}}
  workloads: *db
  verdicts: {db: unhelpable a volume-binding}

- shows: A ReadWriteOncePod claim that is in use gets no node until it is free.
  groups: {a: {}}
  nodes: &full {full: {capacity: {cpu: 500m}}}
  volumes: {disk: {claim: data, mode: ReadWriteOncePod}}
  workloads: {holder: {running: {full: 1}, cpu: 500m, claims: [data]}, <<: *db}
  verdicts: {db: unhelpable a volume-in-use}
  then:
    - workloads: {holder: null}
      scale-up: {a: 1}

- shows: Of two waiting pods with one ReadWriteOncePod claim, only one gets a node.
  groups: {a: {}}
  volumes: {disk: {claim: data, mode: ReadWriteOncePod}}
  workloads: {db: {pending: 2, cpu: 4, claims: [data]}}
  scale-up: {a: 1}
  verdicts: {db: [scale-up a pending-pods, unhelpable a volume-in-use]}

- shows: Pods share a node and a disk only if they all just read it.
  groups: {a: {}}
  workloads: {db: {pending: 2, spec: {volumes: [{name: data, gcePersistentDisk: {pdName: disk}}]}}}
  scale-up: {a: 2}
  then:
    - workloads: {db: {spec: {volumes: [{name: data, gcePersistentDisk: {pdName: disk, readOnly: true}}]}}}
      scale-up: {a: 1}

- shows: A declared attach limit spreads pods over nodes, and refuses one that needs more.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi, csi-driver: disk.example.com=2}}}
  classes: {fast: {}}
  claims: {c1: &fast {class: fast}, c2: *fast, c3: *fast, c4: *fast, c5: *fast, c6: *fast}
  workloads:
    one: {pending: 1, claims: [c1]}
    two: {pending: 1, claims: [c2, c3]}
    three: {pending: 1, claims: [c4, c5, c6]}
  scale-up: {a: 2}
  verdicts: {three: unhelpable a volume-limit}

- shows: A node at its attach limit still takes a pod that shares a volume with one on it.
  groups: {a: {nodes: {a1: {attachable: {disk.example.com: 1}}}}}
  volumes: {first: {claim: shared}, second: {claim: data}}
  workloads: {reader: {running: {a1: 1}, pending: 1, claims: [shared]}, <<: *db}
  verdicts: {reader: fits a fits-node, db: scale-up a pending-pods}
  templates: {a: {"attachable:disk.example.com": 1 live-node used}}

- shows: A volume counts towards the limit until it is detached, and once while its pod runs.
  groups: {a: {nodes: {a1: {attachable: {disk.example.com: 3}}}}}
  volumes:
    live: {claim: live, attached: a1}
    stuck: {claim: stuck, attached: a1}
    elsewhere: {claim: elsewhere, attached: gone}
    disk: {claim: data}
  workloads: {api: {running: {a1: 1}, claims: [live]}, db: {pending: 1, claims: [data]}}
  verdicts: {db: fits a fits-node}
  then:
    - volumes: {elsewhere: {attached: a1}}
      scale-up: {a: 1}

- shows: No pod is drained to a node whose places are taken by volumes that wait to be detached.
  groups: {a: {nodes: {a1: {}}}}
  nodes: {spare: {attachable: {disk.example.com: 1}}}
  volumes: {stuck: {claim: stuck, attached: spare}, disk: {claim: data, attached: a1}}
  workloads: {db: {running: {a1: 1}, claims: [data]}}
  node-verdicts: {a1: kept no-room-elsewhere}
  says: {a1: "a node attaches 1, and has 1, counting 1 still to be detached"}
  then:
    - volumes: {stuck: {attached: null}}
      node-verdicts: {a1: unneeded pods-fit-elsewhere}

- shows: An in-tree volume in a pod's spec counts towards the limit of the driver that took over.
  groups: {a: {nodes: {a1: {attachable: {ebs.csi.aws.com: 1}}}}}
  workloads:
    old: {running: {a1: 1}, spec: {volumes: [{name: data, awsElasticBlockStore: {volumeID: vol-1}}]}}
    new: {pending: 1, spec: {volumes: [{name: data, awsElasticBlockStore: {volumeID: vol-2}}]}}
  scale-up: {a: 1}

- shows: One free volume gets a node for one pod, and not for each pod that could use it.
  groups: {a: {}}
  classes: &manual {manual: {provisioner: kubernetes.io/no-provisioner}}
  volumes: {only: {class: manual}}
  claims: &two {one: {class: manual}, two: {class: manual}}
  workloads: &pair
    first: {pending: 1, cpu: 3, claims: [one]}
    second: {pending: 1, cpu: 3, claims: [two]}
  scale-up: {a: 1}
  verdicts: {first: scale-up a pending-pods, second: unhelpable a volume-binding}
  says: {second: once other waiting pods have their volumes}
  then:
    - volumes: {another: {class: manual}}
      scale-up: {a: 2}

- shows: A pod whose free volume goes to another gets a node beside the next one.
  groups: {east: {zone: east, capacity: {cpu: 8, memory: 16Gi}, nodes: {e1: {}}}, west: {zone: west}}
  classes: *manual
  volumes: {near: {class: manual, zone: east}, far: {class: manual, zone: west}}
  claims: *two
  workloads: *pair
  scale-up: {west: 1}
  verdicts: {first: fits east fits-node, second: scale-up west pending-pods}

- shows: Pods that share a claim share its free volume, and so its zone.
  groups: {east: {zone: east, max: 1}, west: {zone: west, max: 1}}
  classes: *manual
  volumes: {near: {class: manual, zone: east}, far: {class: manual, zone: west}}
  claims: {data: {class: manual}}
  workloads: {db: {pending: 2, cpu: 2, claims: [data]}}
  sql: {SELECT sum(delta) FROM decisions: 1, SELECT DISTINCT verdict FROM pod_verdicts: scale-up}
  then:
    - workloads: {db: {cpu: 3}}
      sql:
        SELECT verdict, count(DISTINCT pod) FROM pod_verdicts WHERE last_run IS NULL GROUP BY 1:
          [scale-up 1, unhelpable 1]

- shows: A nominated pod has the first call on a free volume.
  groups: {a: {nodes: {a1: {}}}}
  classes: *manual
  volumes: {only: {class: manual}}
  claims: *two
  workloads:
    first: {pending: 1, cpu: 3, claims: [one], raw: {status: {nominatedNodeName: a1}}}
    second: {pending: 1, cpu: 3, claims: [two]}
  verdicts: {second: unhelpable a volume-binding}
