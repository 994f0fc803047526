# What passes leave behind.

- shows: A decision is recorded with its time, its reason and its numbers.
  at: 90s
  groups: {a: {}}
  workloads: {web: {pending: 5}}
  sql:
    SELECT run_id, started_at, finished_at, mode, status, error, plan_run FROM runs:
      1 2026-03-01 12:01:30 2026-03-01 12:01:30 dry-run ok - 1
    SELECT run_id, decided_at, kind, node_group, node, delta, reason, outcome FROM decisions:
      1 2026-03-01 12:01:30 scale-up MachineDeployment/fleet/a - 2 pending-pods planned
    SELECT detail LIKE '5 pending pods%2 nodes%' FROM decisions: 1

- shows: A dry run that repeats the last plan refers to it, and one that returns to an older does not.
  groups: {a: {}}
  workloads: {web: {pending: 1}}
  then:
    - scale-up: {a: 1}
    - {workloads: {web: {pending: 0}}, scale-up: {}}
    - scale-up: {}
    - workloads: {web: {pending: 1}}
      sql:
        SELECT plan_run FROM runs ORDER BY run_id: [1, 1, 3, 3, 5]
        SELECT run_id FROM decisions ORDER BY 1: [1, 5]

- shows: A row holds from first_run to last_run, and a value that returns gets a new row.
  groups: {a: {capacity: {cpu: 4, memory: 16Gi}}}
  workloads: {web: {pending: 1, cpu: 6}}
  then:
    - at: 1m
    - groups: {a: {capacity: {cpu: 8}}}
    - groups: {a: {capacity: {cpu: 4}}}
    - workloads: {web: null}
      sql:
        ? SELECT field, value, first_run, last_run FROM template_sources
          WHERE field IN ('cpu', 'memory') ORDER BY field, first_run
        : [cpu 4000 1 2, cpu 8000 3 3, cpu 4000 4 -, memory 17179869184 1 -]
        SELECT pod, verdict, first_run, last_run FROM pod_verdicts ORDER BY first_run:
          - default/web-0 unhelpable 1 2
          - default/web-0 scale-up 3 3
          - default/web-0 unhelpable 4 4

- shows: A group that is gone keeps its history, and nothing of it holds.
  groups: {a: {}}
  workloads: {web: {pending: 1}}
  then:
    - groups: {a: null}
      sql:
        SELECT DISTINCT first_run, last_run FROM template_sources: 1 1
        SELECT node_group FROM decisions: MachineDeployment/fleet/a

- shows: A snapshot that probably lacks a kind gets a warning.
  groups: {a: {nodes: {a1: {machine: false}}}}
  warnings: [no Pods, no Machines]
  then:
    - groups: {a: {nodes: null}}
      workloads: {logs: {owner: DaemonSet, running: {a1: 1}}}
      warnings: [no Nodes, no DaemonSets]
