# What auditors can query of a cause, and of how decisions hang together.

- shows: A refusal for size has a fact for each resource, with what is needed and what is available.
  groups: {a: {}}
  workloads: {huge: {pending: 1, cpu: 64, memory: 32Gi}}
  says: {huge: "needs 64 CPUs; a node offers 4, and needs 32Gi of memory; a node offers 16Gi"}
  sql:
    ? SELECT position, reason, code, resource, needed, available FROM facts WHERE source = 'pod'
    : - 1 insufficient-resource resource-short cpu 64000 4000
      - 2 insufficient-resource resource-short memory 34359738368 17179869184

- shows: A resource that a node lacks is stored as none available, and not left out.
  groups: {a: {}}
  workloads: {ml: {pending: 1, requests: {example.com/fpga: 2}}}
  sql:
    SELECT resource, needed, available FROM facts WHERE source = 'pod': example.com/fpga 2 0

- shows: A limit that stops a group is stored with its flag.
  flags: ["--cores-total=0:6"]
  groups: {a: {}, full: {max: 1, nodes: {f1: {}}}}
  workloads: {busy: {running: {f1: 1}, cpu: 4}, web: {pending: 1, cpu: 2}}
  sql:
    ? SELECT code, "limit", fields ->> 'flag', fields ->> 'amount' FROM facts WHERE source = 'pod' ORDER BY 1
    : [above-cluster-limit 6 cores-total 8.0, at-maximum 1 - -]
    ? SELECT subject, resource, fields ->> 'utilization', fields ->> 'threshold' FROM facts WHERE source = 'node'
    : f1 cpu 1.0 0.5

- shows: A removal names its node, and says whether it evicts.
  flags: [--scale-down-unneeded-time=0s]
  groups: {a: {nodes: {a1: {}, a2: {}, a3: {}}}}
  workloads: {busy: {running: {a1: 1}, cpu: 3}, small: {running: {a2: 1}, cpu: 100m}}
  sql:
    SELECT subject_role, subject, evicts FROM decisions ORDER BY subject: [node a2 1, node a3 0]
    ? SELECT code FROM facts WHERE source = 'decision' AND subject = 'a2' ORDER BY position
    : [of-node, pods-fit-elsewhere, unneeded]

- shows: The scale-up of a new group follows its creation.
  flags: [--node-autoprovisioning-enabled, --machine-catalogue=types.csv]
  files: {types.csv: "type,copy,template,cpu,memory\nlarge,a,large,16,64Gi\n"}
  groups: {a: {}}
  workloads: {web: {pending: 2, cpu: 8}}
  sql:
    SELECT decision_id, kind, subject_role, follows FROM decisions:
      [1 create-group group -, 2 scale-up group 1]

- shows: Every round that a group gets nodes in is recorded.
  groups:
    a: {labels: {topology.kubernetes.io/zone: a}, nodes: {a1: {labels: {topology.kubernetes.io/zone: a}}}}
    b: {labels: {topology.kubernetes.io/zone: b}, nodes: {b1: {labels: {topology.kubernetes.io/zone: b}}}}
  workloads:
    busy: {running: {a1: 1, b1: 1}, cpu: 4}
    web:
      pending: 6
      cpu: 4
      raw:
        spec:
          topologySpreadConstraints:
            - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
               labelSelector: {matchLabels: {app: web}}}
  scale-up: {a: 3, b: 3}
  sql:
    ? SELECT min(rounds) > 1, sum(nodes) FROM (
        SELECT count(*) AS rounds, sum(nodes) AS nodes FROM (
          SELECT DISTINCT decision_id, round, nodes FROM expander_steps JOIN decisions USING (decision_id, node_group))
        GROUP BY decision_id)
    : 1 6
