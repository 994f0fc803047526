-- Nodes that are Ready, and have not finished starting.

CREATE VIEW node_slots AS
-- The labels, extended resources and volume limits of each node, which may all appear after it is
-- Ready. They are named like a template's slots. Search it by node.
SELECT name AS node, part.key || trait.key AS slot
FROM objects AS host,
     json_each(json_object(
         'label:', metadata -> 'labels', '', status -> 'allocatable',
         'attachable:', json((SELECT spec -> 'limits' FROM objects
                              WHERE (role, api_group, kind, namespace, name)
                                  = ('csi-node', 'storage.k8s.io', 'CSINode', '', host.name))))) AS part,
     json_each(part.value) AS trait
WHERE (role, api_group, kind, namespace) = ('node', '', 'Node', '') AND (part.key <> '' OR instr(trait.key, '/'));

CREATE VIEW unsettled_nodes AS
-- A node turns Ready before drivers and controllers have added their labels and resources, and removed
-- their taints. Until then its group's template must not be learned from it, and it must not be taken
-- for a node that was added in vain.
--
-- These are the Ready nodes that would still be starting if they were in this group, and within its
-- startup time. It pairs every node with every group, so search it by both.
WITH transient AS MATERIALIZED (SELECT pattern FROM transient_taints),
kinds AS MATERIALIZED (SELECT pattern FROM accelerator_kinds),
known AS MATERIALIZED (
    SELECT node_group, slot, trusted IS NOT 0 AND source <> 'default' AS is_sure
    FROM template_fields WHERE status = 'used'),
-- The previous pass's template, or the declared values if there is none yet. Declared devices always count.
expected_slots AS (
    SELECT node_group, slot, 0 AS is_startup_taint FROM known WHERE is_sure
    UNION
    SELECT node_group, slot, is_startup_taint FROM declared_values
    WHERE rank IS NOT NULL AND problem IS NULL AND source <> 'default' AND value IS NOT 0
      AND (node_group NOT IN (SELECT node_group FROM known) OR is_startup_taint OR NOT instr(slot, ':'))
    UNION
    SELECT node_group, NULL, 0 FROM node_groups),
expectations AS MATERIALIZED (
    SELECT node_group,
           json_group_array(slot) FILTER (WHERE NOT is_startup_taint AND slot IS NOT NULL) AS slots,
           json_group_array(slot) FILTER (WHERE is_startup_taint) AS startup_taints,
           max(NOT instr(slot, ':') AND EXISTS (SELECT 1 FROM kinds WHERE slot GLOB pattern)
               AND NOT EXISTS (SELECT 1 FROM ordinary_devices WHERE lower(slot) || '.' GLOB pattern))
               AND node_group NOT IN dra_groups AS has_gpus
    FROM expected_slots GROUP BY node_group)
SELECT node_group, node
FROM (SELECT *, settled_unix > (SELECT now_unix FROM latest_inputs)
                    -- A taint that comes after a node has been in service is no part of its start.
                    AND node NOT IN (SELECT node FROM instances WHERE state = 'ready') AS is_fresh
      FROM node_objects) AS host
CROSS JOIN expectations
WHERE (has_gpus AND node IN (SELECT node FROM nodes_without_gpus
                             UNION ALL SELECT node FROM node_devices WHERE NOT is_listed))
   OR EXISTS (
       SELECT 1
       FROM (SELECT value ->> 'key' AS taint_key,
                    format('taint:%s:%s', value ->> 'key', value ->> 'effect') AS slot
             FROM json_each(host.spec, '$.taints') WHERE value ->> 'effect' <> 'PreferNoSchedule')
       WHERE slot NOT IN (SELECT value FROM json_each(slots))
         AND (slot IN (SELECT value FROM json_each(startup_taints))
              OR (is_fresh AND NOT EXISTS (SELECT 1 FROM transient WHERE taint_key GLOB pattern))))
   OR (is_fresh AND EXISTS (
       SELECT value FROM json_each(slots)
       WHERE value GLOB 'label:*' OR value GLOB 'attachable:*' OR (instr(value, '/') AND NOT instr(value, ':'))
       EXCEPT SELECT slot FROM node_slots WHERE node = host.node));
