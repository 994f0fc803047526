# Host ports, pod-level resources, and the rules between pods.

- shows: Pods with the same host port need a node each.
  groups: {a: {nodes: {a1: {}}}}
  workloads: {ingress: {running: {a1: 1}, pending: 3, cpu: 100m, ports: [443]}}
  scale-up: {a: 3}

- shows: A host port clashes only in the same protocol, and on the same address or the wildcard.
  groups: {a: {}}
  daemonsets: {dns: {cpu: 100m, ports: [{hostPort: 53, hostIP: 10.0.0.1}]}}
  workloads:
    same: {pending: 1, ports: [{hostPort: 53, hostIP: 10.0.0.1, protocol: TCP}]}
    wildcard: {pending: 1, ports: [53]}
    udp: {pending: 1, ports: [{hostPort: 53, protocol: UDP}]}
    beside: {pending: 1, ports: [{hostPort: 53, hostIP: 10.0.0.2}]}
    inside: {pending: 1, ports: [{containerPort: 53}]}
  scale-up: {a: 1}
  verdicts:
    same: unhelpable a host-port
    wildcard: unhelpable a host-port
    udp: &helped scale-up a pending-pods
    beside: *helped
    inside: *helped

- shows: A sidecar holds its host port, and another init container does not.
  groups: {a: {}}
  daemonsets: {proxy: {ports: [80]}}
  workloads:
    sidecar:
      pending: 1
      spec: {initContainers: [{name: side, restartPolicy: Always, ports: [{hostPort: 80}]}]}
    setup: {pending: 1, spec: {initContainers: [{name: setup, ports: [{hostPort: 80}]}]}}
  verdicts: {sidecar: unhelpable a host-port, setup: *helped}

- shows: A pod-level request replaces those of the containers, resource by resource.
  groups: {a: {}}
  workloads:
    web: {pending: 4, cpu: 100m, spec: {resources: {requests: {cpu: "2"}}}}
    huge: {pending: 1, spec: {resources: {requests: {cpu: "5"}}}}
    hungry: {pending: 1, memory: 17Gi, spec: {resources: {requests: {cpu: "1"}}}}
  scale-up: {a: 2}
  verdicts: {huge: unhelpable a insufficient-resource, hungry: unhelpable a insufficient-resource}

- shows: Only a pod that tolerates the cordon fits a cordoned node.
  groups: {a: {}}
  nodes: {closed: {cordoned: true}}
  workloads:
    web: {pending: 1}
    agent: {pending: 1, tolerations: [node.kubernetes.io/unschedulable]}
  verdicts: {web: *helped, agent: fits - fits-node}

- shows: Affinity by zone picks the group in the zone of the other pod.
  groups: &zones {east: {zone: east}, west: {zone: west}}
  nodes: &full {full: {zone: west, capacity: {cpu: 1}}}
  workloads: {db: {running: {full: 1}}, web: {pending: 1, near: {db: zone}}}
  scale-up: {west: 1}
  then:
    - groups: {west: null}
      verdicts: {web: unhelpable east pod-affinity}

- shows: No new node helps a pod that must share a host with one on a full node.
  groups: {a: {nodes: {a1: {}}}}
  workloads: {db: {running: {a1: 4}}, web: {pending: 1, near: {db: host}}}
  verdicts: {web: unhelpable a pod-affinity}

- shows: The first pod of a set that keeps together may go anywhere, and the rest must follow.
  groups: {a: {}}
  workloads: {ring: {pending: 5, near: {ring: host}}}
  scale-up: {a: 1}
  sql: {"SELECT reason, count(*) FROM pod_verdicts GROUP BY 1": [pending-pods 4, pod-affinity 1]}

- shows: A pod may be near one that is waiting too, whichever is larger.
  groups: {a: {}}
  workloads: {db: {pending: 1}, web: {pending: 1, cpu: 2, near: {db: host}}}
  scale-up: {a: 1}
  verdicts: {web: *helped}

- shows: A daemon on the new node meets an affinity for it.
  groups: {a: {}}
  daemonsets: {cache: {namespace: default}}
  workloads: {web: {pending: 6, near: {cache: host}}}
  scale-up: {a: 2}

- shows: A term looks in the pod's own namespace, unless it lists or selects others.
  groups: {a: {zone: west}}
  nodes: *full
  objects:
    data: {apiVersion: v1, kind: Namespace, metadata: {name: data, labels: {team: storage}}}
  workloads:
    db: {running: {full: 1}, namespace: data}
    own: {pending: 1, near: {db: zone}}
    listed: {pending: 1, near: {db: {over: zone, namespaces: [data]}}}
    any: {pending: 1, near: {db: {over: zone, namespaceSelector: {}}}}
    team: {pending: 1, near: {db: {over: zone, namespaceSelector: {matchLabels: {team: storage}}}}}
    rival: {pending: 1, near: {db: {over: zone, namespaceSelector: {matchLabels: {team: web}}}}}
  verdicts:
    own: unhelpable a pod-affinity
    listed: *helped
    any: *helped
    team: *helped
    rival: unhelpable a pod-affinity

- shows: Pods that avoid each other by host get a node each, and only once.
  groups: {a: {}}
  workloads: {db: {pending: 3, cpu: 100m, avoid: {db: host}}}
  scale-up: {a: 3}
  then:
    - groups: {a: {replicas: 3}}
      scale-up: {}

- shows: Pods that avoid each other by zone get one node in each, and the rest get none.
  groups: *zones
  workloads: {db: {pending: 3, avoid: {db: zone}}}
  scale-up: {east: 1, west: 1}
  verdicts:
    db:
      - scale-up east pending-pods
      - scale-up west pending-pods
      - unhelpable east pod-anti-affinity
      - unhelpable west pod-anti-affinity

- shows: A running pod's anti-affinity keeps a newcomer out of its zone.
  groups: *zones
  nodes: *full
  workloads: {db: {running: {full: 1}, avoid: {web: zone}}, web: {pending: 1}}
  scale-up: {east: 1}
  then:
    - groups: {east: null}
      verdicts: {web: unhelpable west pod-anti-affinity}

- shows: A node without the topology label fails affinity and spread, and passes anti-affinity.
  groups: {a: {}}
  nodes: *full
  workloads:
    db: {running: {full: 1}}
    near: {pending: 1, near: {db: zone}}
    even: {pending: 1, spread: zone}
    apart: {pending: 1, avoid: {db: zone}}
  verdicts: {near: unhelpable a pod-affinity, even: unhelpable a topology-spread, apart: *helped}

- shows: Preferences between pods bind nobody.
  groups: {a: {}}
  workloads:
    web:
      pending: 4
      spread: {over: zone, whenUnsatisfiable: ScheduleAnyway}
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                podAffinityTerm:
                  {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
  scale-up: {a: 1}

- shows: A zone spread grows the zone that is behind.
  groups: *zones
  nodes: &both {e1: {zone: east, capacity: {cpu: 1}}, w1: {zone: west, capacity: {cpu: 1}}}
  workloads: {busy: {running: {w1: 1}}, web: {running: {e1: 1}, pending: 1, spread: zone}}
  scale-up: {west: 1}
  then:
    - groups: {west: null}
      verdicts: {web: unhelpable east topology-spread}
    - workloads: {web: {spread: {over: zone, maxSkew: 2}}}
      scale-up: {east: 1}

- shows: One pass grows both zones in turn for a large spread.
  groups: *zones
  nodes: *both
  workloads: {busy: {running: {e1: 1, w1: 1}}, web: {pending: 6, cpu: 4, spread: zone}}
  scale-up: {east: 3, west: 3}

- shows: A full node without such a pod limits a hostname spread to one on each new node.
  groups: {a: {nodes: {a1: {}}}}
  workloads: {busy: {running: {a1: 4}}, web: {pending: 3, cpu: 100m, spread: host}}
  scale-up: {a: 3}

- shows: minDomains asks for more nodes than the room alone would.
  groups: {a: {}}
  workloads: {web: {pending: 3, cpu: 100m, spread: {over: host, minDomains: 3}}}
  scale-up: {a: 3}

- shows: A spread leaves out the zones that the pod may not use, unless it ignores node affinity.
  groups: *zones
  nodes: *both
  workloads:
    web: {running: {e1: 1}, pending: 1, spread: zone, selector: {topology.kubernetes.io/zone: east}}
  scale-up: {east: 1}
  then:
    - workloads: {web: {spread: {over: zone, nodeAffinityPolicy: Ignore}}}
      verdicts: {web: [unhelpable east topology-spread, unhelpable west node-selector]}

- shows: A spread counts no pod of another namespace, another revision, or that is ending.
  groups: {a: {zone: east}}
  nodes: {e1: {zone: east, capacity: {cpu: 3}}, w1: {zone: west, capacity: {cpu: 1}}}
  workloads:
    busy: {running: {w1: 1}}
    foreign: {running: {e1: 1}, namespace: staging, labels: {app: web, revision: 2}}
    older: {running: {e1: 1}, labels: {app: web, revision: 1}}
    ending: {running: {e1: 1}, labels: {app: web, revision: 2}, deleted: 5m}
    web: {pending: 1, labels: {revision: 2}, spread: {over: zone, matchLabelKeys: [revision]}}
  verdicts: {web: *helped}
  then:
    - workloads: {web: {spread: {matchLabelKeys: null}}}
      verdicts: {web: unhelpable a topology-spread}
