-- name: load_limit_ranges
SELECT namespace, value ->> 'type' = 'Pod' AS is_for_pod, value ->> 'resource' AS resource,
       value ->> 'min' AS min, value ->> 'max' AS max, value ->> 'ratio_thousandths' AS ratio,
       value ->> 'default_limit' AS default_limit
FROM objects, json_each(spec, '$.bounds')
WHERE role = 'limit-range' AND value ->> 'type' IN ('Pod', 'Container');

-- name: load_quotas
SELECT namespace, role = 'cpu-limit-quota' AS counts_cpu_limits,
       spec ->> 'spares_best_effort' AS spares_best_effort
FROM objects WHERE role IN ('cpu-limit-quota', 'scoped-quota');

-- name: load_scalers
SELECT namespace, coalesce(spec ->> '$.target.kind', '') AS kind,
       coalesce(spec ->> '$.target.name', '') AS target, value ->> 'resource' AS resource,
       coalesce(value ->> 'container', '') AS container, name
FROM objects, json_each(spec, '$.utilization')
WHERE role = 'pod-autoscaler' AND value ->> 'resource' IN ('cpu', 'memory');

-- name: load_node_sizes
-- Of the groups whose size is known. Allocatable comes after capacity, and takes its place.
WITH used AS MATERIALIZED (
    SELECT node_group, field, value FROM template_fields WHERE status = 'used' AND value IS NOT NULL)
SELECT node_group, field, value FROM used
WHERE (field IN ('cpu', 'memory', 'allocatable:cpu', 'allocatable:memory')
       OR field GLOB 'label:*' OR field GLOB 'taint:*')
  AND node_group IN (SELECT node_group FROM used WHERE field IN ('cpu', 'memory')
                     GROUP BY node_group HAVING count(*) = 2)
ORDER BY node_group, field GLOB 'allocatable:*';

-- name: load_daemon_room
SELECT node_group, total(cpu) AS cpu, total(memory) AS memory
FROM template_daemons WHERE last_run IS NULL GROUP BY node_group;
