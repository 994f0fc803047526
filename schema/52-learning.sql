-- What a group's nodes, present and past, say of the next one.

-- Labels that say where a node is. A pod that needs one of several values may try for it.
CREATE VIEW zone_labels (pattern) AS VALUES ('label:*/zone'), ('label:*/zone-id');

-- The nodes that a group's template is learned from. A node is `trusted` if it is Ready, in
-- service, and no older than the declared template. Those that have settled serve first, then other
-- trusted ones, and then any.
CREATE VIEW model_nodes AS
WITH members AS MATERIALIZED (
    SELECT node_group, machine, node, state, due_unix, first_run FROM instances
    WHERE node IS NOT NULL AND state <> 'deleting'),
declared AS MATERIALIZED (SELECT node_group, changed_unix FROM declarations),
pass AS MATERIALIZED (
    SELECT run_id, now_unix, (SELECT started_at FROM run_log WHERE run_id = previous_run) AS last_unix
    FROM latest_pass),
judged AS (
    SELECT node_group, machine, node, created_unix, metadata_id, spec_id, status_id, now_unix,
           min(settled_unix, due_unix) AS settled_unix,
           state = 'ready' AND NOT cordoned AND NOT leaving
               AND node NOT IN (SELECT node FROM node_accelerators GROUP BY node HAVING NOT max(allocatable))
               AND created_unix >= coalesce(changed_unix, created_unix) AS trusted,
           -- No pass has seen it in service before.
           (first_run = run_id AND last_unix < due_unix)
               OR pass.run_id = (SELECT run_id FROM object_log WHERE object_id = nodes.object_id) AS is_new
    FROM pass CROSS JOIN nodes JOIN members USING (node) JOIN declared USING (node_group)),
graded AS (SELECT *, trusted + (trusted AND now_unix >= settled_unix) AS grade FROM judged)
SELECT node_group, machine, node, trusted, is_new, settled_unix, metadata_id, spec_id, status_id,
       row_number() OVER newest_first AS age_rank,
       count(*) OVER (newest_first ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS peers
FROM (SELECT *, max(grade) OVER (PARTITION BY node_group) AS best_grade FROM graded)
WHERE grade = best_grade
WINDOW newest_first AS (PARTITION BY node_group ORDER BY created_unix DESC, node);

-- The numbers of each group's newest model node, and the labels and taints of all, with a row for
-- each value. A label that names its node has the value '(a new node)', which is what the planner
-- calls one.
CREATE VIEW model_facts AS
-- A group's nodes are mostly alike but for their hostnames, so each sort is taken apart only once.
WITH sorts AS (
    SELECT node_group, min(node) AS node, count(*) AS nodes, peers, trusted, max(is_new) AS is_new,
           max(settled_unix) AS settled_unix, age_rank = 1 AS is_newest, status_id,
           iif(count(*) = 1, json_array(
               node, machine, substr(node, 1, instr(node, '.') - 1), spec.body ->> 'provider_key',
               metadata.body ->> '$.labels."kubernetes.io/hostname"'), '[]') AS names,
           json_remove(metadata.body -> 'labels', '$."kubernetes.io/hostname"') AS labels,
           spec.body -> 'taints' AS taints
    FROM model_nodes
    CROSS JOIN document_log AS metadata ON metadata.document_id = metadata_id
    CROSS JOIN document_log AS spec ON spec.document_id = spec_id
    GROUP BY node_group, is_newest, labels, taints),
declared AS MATERIALIZED (SELECT node_group, declared || ' ' AS fields FROM declarations),
facts AS (
    SELECT node_group, node, nodes, is_newest, is_new, settled_unix, peers, trusted, part.key AS part,
           CASE part.key WHEN 'capacity' THEN fact.key
                         WHEN 'taint' THEN 'taint:' || (fact.value ->> 'key')
                         ELSE part.key || ':' || fact.key END AS field,
           iif(part.key = 'taint', format(':%s', fact.value ->> 'effect'), '') AS effect,
           CASE part.key
               WHEN 'taint' THEN format('%s:%s', fact.value ->> 'value', fact.value ->> 'effect')
               WHEN 'attachable' THEN fact.value
               WHEN 'feature' THEN fact.value
               WHEN 'label' THEN iif(
                   fact.value <> ''
                       AND (instr(names, json_quote(fact.value))
                            -- A short name may be part of a value by chance.
                            OR (length(node) >= 10 AND instr(fact.value, node))
                            OR substr(fact.key, instr(fact.key, '/') + 1) IN (
                                'hostname', 'nodename', 'node-name', 'nodeid', 'node-id',
                                'instance-id', 'machine-id'))
                       AND NOT instr(coalesce(fields, ''), format(' label:%s=%s ', fact.key, fact.value)),
                   '(a new node)', fact.value)
               ELSE fact.value ->> 0 END AS value,
           iif(part.key IN ('capacity', 'allocatable'), fact.value ->> 1, NULL) AS raw_value
    FROM sorts
    CROSS JOIN declared USING (node_group)
    CROSS JOIN document_log AS status ON status.document_id = status_id,
         json_each(json_object(
             'label', json(labels), 'taint', json(taints),
             'capacity', json(iif(is_newest, status.body -> 'capacity', NULL)),
             'allocatable', json(iif(is_newest, status.body -> 'allocatable', NULL)),
             'feature', json(iif(is_newest, status.body -> 'features', NULL)),
             'attachable', json(iif(is_newest, (
                 SELECT spec -> 'limits' FROM objects
                 WHERE (role, api_group, kind, namespace, name)
                     = ('csi-node', 'storage.k8s.io', 'CSINode', '', sorts.node)), NULL)))) AS part,
         json_each(part.value) AS fact
    WHERE part.type <> 'null')
-- The witness of a value is whichever node sorts first, which changes least often.
SELECT node_group, part, field, field || effect AS slot, value, raw_value, min(node) AS node, trusted,
       peers, max(is_newest) AS on_newest, max(is_new) AS on_new_node, max(settled_unix) AS settled_unix,
       part NOT IN ('label', 'taint') OR sum(nodes) = peers AS is_shared,
       sum(sum(nodes)) OVER same_field = peers AS all_have_key,
       count(*) OVER same_field AS variety
FROM facts
GROUP BY node_group, field, effect, value
WINDOW same_field AS (PARTITION BY node_group, field);

-- What nodes teach, and what is remembered of those that have gone. A value with a `caveat` counts
-- only while its nodes live.
CREATE VIEW learned_values AS
WITH passing AS MATERIALIZED (SELECT 'taint:' || pattern AS pattern FROM passing_taints),
zones AS MATERIALIZED (SELECT pattern FROM zone_labels),
pass AS MATERIALIZED (SELECT now_unix, previous_run FROM latest_pass),
declared AS MATERIALIZED (
    SELECT node_group, declared || ' ' AS fields, changed_run, startup_taints FROM declarations),
startup_taints AS MATERIALIZED (SELECT node_group, value AS slot FROM declared, json_each(startup_taints)),
-- Memory needs no table: it is what the pass before learned, unless the declaration changed
-- or an operator said to forget.
earlier AS MATERIALIZED (
    SELECT node_group, field, slot, source_key, raw_value, note, first_run,
           iif(field GLOB 'label:*' AND value = source_key
                   AND NOT instr(coalesce(fields, ''), format(' %s=%s ', slot, value)),
               '(a new node)', value) AS value
    FROM template_fields JOIN declared USING (node_group)
    WHERE trusted AND first_run >= coalesce(changed_run, 0)
      AND node_group NOT IN (SELECT node_group FROM command_log
                             WHERE command = 'forget' AND after_run >= (SELECT previous_run FROM pass))),
memory AS MATERIALIZED (
    SELECT * FROM earlier WHERE note IS NULL AND (node_group, slot) NOT IN startup_taints),
first_seen AS MATERIALIZED (
    SELECT node_group, slot, value, started_at AS seen_unix
    FROM earlier CROSS JOIN run_log ON run_id = first_run WHERE note IS NOT NULL),
facts AS (
    SELECT *, coalesce(instr(fields, format(' %s=%s ', slot, value)), 0) > 0 AS is_declared,
           EXISTS (SELECT 1 FROM zones WHERE field GLOB pattern) AS is_zone
    FROM model_facts JOIN declared USING (node_group)),
weighed AS (
    SELECT *, max(on_newest AND is_declared) OVER same_field AS follows_declaration,
           min(node) OVER same_field AS first_node,
           -- It may be a serial number. That is remembered, since fewer nodes could not show it.
           part = 'label' AND all_have_key AND NOT is_zone AND field NOT GLOB '*/instance-type'
               AND NOT max(is_declared) OVER same_field
               AND variety = peers
               AND (peers >= 8 OR (node_group, slot, '(a new node)') IN (
                                      SELECT node_group, slot, value FROM memory)) AS is_unique
    FROM facts
    WINDOW same_field AS (PARTITION BY node_group, field)),
sightings AS (
    SELECT node_group, field, slot, iif(is_unique, '(a new node)', value) AS value,
           'live-node' AS source, node, coalesce(raw_value, iif(is_unique, '(a new node)', value)) AS raw_value,
           trusted,
           -- Remembered, a taint of an operator or of an interruption would keep the group at zero.
           CASE WHEN part <> 'taint' THEN NULL
                WHEN (node_group, slot) IN startup_taints
                    THEN 'its nodes should have lost it as they started, so it will not be remembered'
                WHEN is_declared OR on_new_node
                     OR (node_group, slot, value) IN (SELECT node_group, slot, value FROM memory) THEN NULL
                -- It came as a node settled, and has outlasted any notice of an interruption.
                WHEN seen_unix <= settled_unix AND seen_unix + 300 <= (SELECT now_unix FROM pass) THEN NULL
                ELSE 'set after the nodes had started, so it will not be remembered' END AS caveat
    FROM weighed LEFT JOIN first_seen USING (node_group, slot, value)
    WHERE CASE WHEN is_unique THEN node = first_node
               WHEN NOT trusted AND (node_group, slot) IN startup_taints THEN 0
               -- Older nodes cannot contradict a declared mark that the newest node confirms.
               WHEN is_shared OR (on_newest AND is_declared) THEN 1
               ELSE part = 'label' AND all_have_key AND (is_zone OR NOT follows_declaration) END
    UNION ALL
    SELECT node_group, field, slot, value, 'remembered-node', source_key, raw_value, 1, NULL FROM memory),
compared AS (
    SELECT *, source = 'live-node' AS is_live,
           max(source = 'live-node' AND trusted) OVER (PARTITION BY node_group) AS group_is_live,
           max(source = 'live-node') OVER (PARTITION BY node_group, field) AS field_is_live,
           max(source = 'live-node') OVER (PARTITION BY node_group, field, value) AS value_is_live
    FROM sightings
    WHERE NOT (field GLOB 'taint:*' AND EXISTS (SELECT 1 FROM passing WHERE field GLOB pattern)))
SELECT node_group, field, slot, value, source, node, raw_value, trusted, caveat
FROM compared
WHERE is_live OR NOT group_is_live
   -- A group keeps the zones that it has had nodes in.
   OR (field_is_live AND NOT value_is_live AND EXISTS (SELECT 1 FROM zones WHERE field GLOB pattern));
