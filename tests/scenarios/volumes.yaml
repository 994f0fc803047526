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
