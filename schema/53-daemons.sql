-- The pods that a new node runs before any other.

CREATE VIEW template_daemons AS
-- Public: The pods that a new node runs from the start, and the room that they take.
--   node_group: The group's ID.
--   daemon: `NAMESPACE/NAME`.
--   cpu, memory: Its requests, in millicores and bytes, less any room that it shares with a daemon
--     that never runs beside it. See docs/guide/node-groups.md#daemonsets.
--   requests: All of them, as JSON.
--   first_run, last_run: The runs through which it held.
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'daemon' AS daemon,
       coalesce(finding ->> '$.requests.cpu', 0) AS cpu,
       coalesce(finding ->> '$.requests.memory', 0) AS memory,
       finding ->> 'requests' AS requests,
       first_run,
       last_run
FROM findings
WHERE topic = 'daemon';

CREATE VIEW remembered_daemons AS
-- The daemons that were known from a node, of the groups that now remember their nodes.
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'daemon' AS daemon,
       finding ->> '$.seen.namespace' AS namespace,
       finding ->> '$.seen.metadata_id' AS metadata_id,
       finding ->> '$.seen.spec_id' AS spec_id,
       finding ->> '$.seen.has_daemonset' AS has_daemonset
FROM open_findings
WHERE topic = 'daemon' AND spec_id IS NOT NULL
  AND node_group IN (SELECT node_group FROM template_fields
                     WHERE (field, source, status) = ('allocatable:cpu', 'remembered-node', 'used'));

CREATE VIEW assumed_daemons AS
-- The static pods that a provider expects on a new node, for groups whose template is not learned
-- from a node. A DaemonSet of the same name replaces one.
SELECT node_group, namespace || '/' || name AS daemon, namespace, metadata_id, spec_id,
       0 AS has_daemonset
FROM objects AS pod CROSS JOIN template_fields AS cpu
WHERE role = 'static-pod' AND (field, cpu.status) = ('allocatable:cpu', 'used') AND trusted IS NULL
  AND NOT EXISTS (SELECT 1 FROM objects
                  WHERE (role, namespace, name) = ('daemonset', pod.namespace, pod.name));
