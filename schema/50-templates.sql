-- What a new node of each group would be, field by field, with every candidate for each field.

-- The lower rank wins. The gap at 8 is for a node that is a poor guide: see model_nodes.
CREATE VIEW source_ranks (source, rank) AS
VALUES ('live-node', 1), ('remembered-node', 1), ('upstream-annotation', 2),
       ('openshift-annotation', 3), ('group-spec', 4), ('infrastructure-template', 5),
       ('autoscaler-env-vars', 6), ('kube-env', 6), ('machine-type', 6), ('default', 9);

-- Public: Every candidate for each field of each group's template, losers included.
--   node_group: The group's ID.
--   field: `cpu`, `memory` or another resource, `allocatable:NAME`, `reserved:NAME`,
--     `eviction:NAME`, `attachable:DRIVER`, `label:KEY` or `taint:KEY`.
--   value: Millicores, bytes or a count; a label's value; a taint's `VALUE:Effect`.
--   source: One of the [sources](node-groups.md#templates).
--   source_key: The annotation, variable or node.
--   raw_value: As it was written.
--   status: `used`, `overridden` or `invalid`.
--   first_run, last_run: The runs through which it held.
--   note: What is wrong with it, or why it does not count.
CREATE VIEW template_sources AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'field' AS field,
       finding ->> 'value' AS value,
       finding ->> 'source' AS source,
       finding ->> 'source_key' AS source_key,
       finding ->> 'raw_value' AS raw_value,
       finding ->> 'status' AS status,
       first_run,
       last_run,
       finding ->> 'note' AS note
FROM findings
WHERE topic = 'template';

-- The rows of template_sources that still hold. The planner builds its nodes from those in use.
CREATE VIEW template_fields AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'field' AS field,
       finding ->> 'value' AS value,
       finding ->> 'source' AS source,
       finding ->> 'source_key' AS source_key,
       finding ->> 'raw_value' AS raw_value,
       finding ->> 'status' AS status,
       finding ->> 'note' AS note,
       finding ->> 'slot' AS slot,
       finding ->> 'trusted' AS trusted,
       finding ->> 'blocks' AS blocks,
       first_run
FROM open_findings
WHERE topic = 'template';

-- Public: The pods that a new node runs from the start, and the room that they take.
--   node_group: The group's ID.
--   daemon: `NAMESPACE/NAME`.
--   cpu, memory: Its requests, in millicores and bytes.
--   requests: All of them, as JSON.
--   first_run, last_run: The runs through which it held.
CREATE VIEW template_daemons AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'daemon' AS daemon,
       coalesce(finding ->> '$.requests.cpu', 0) AS cpu,
       coalesce(finding ->> '$.requests.memory', 0) AS memory,
       finding ->> 'requests' AS requests,
       first_run,
       last_run
FROM findings
WHERE topic = 'daemon';

-- The daemons that were known from a node, of the groups that now remember their nodes.
CREATE VIEW remembered_daemons AS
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

-- The static pods that a provider expects on a new node, for groups that no node speaks for. A
-- DaemonSet of the same name does that job in their place.
CREATE VIEW assumed_daemons AS
SELECT node_group, namespace || '/' || name AS daemon, namespace, metadata_id, spec_id,
       0 AS has_daemonset
FROM objects AS pod CROSS JOIN template_fields AS cpu
WHERE role = 'static-pod' AND (field, cpu.status) = ('allocatable:cpu', 'used') AND trusted IS NULL
  AND NOT EXISTS (SELECT 1 FROM objects
                  WHERE (role, namespace, name) = ('daemonset', pod.namespace, pod.name));

-- What a group says of its nodes, by itself or through its infrastructure template.
-- Candidates compete for a `slot`: the field, plus the effect for a taint.
-- A malformed value that is `binding` keeps its rank, so that nothing weaker stands in for it.
-- One that is `unused` has lost by the provider's own rules, and has no rank.
CREATE VIEW declared_values AS
WITH scaled AS MATERIALIZED (SELECT * FROM node_groups),
items AS (
    SELECT node_group, key AS position, value AS item FROM scaled, json_each(spec, '$.declared')
    UNION ALL
    SELECT node_group, key, value
    FROM scaled
    JOIN objects AS template
      ON (template.role, template.api_group, template.kind, template.namespace, template.name)
       = ('infrastructure-template', scaled.spec ->> '$.infrastructure.api_group',
          scaled.spec ->> '$.infrastructure.kind', scaled.namespace,
          scaled.spec ->> '$.infrastructure.name'),
    json_each(template.spec, '$.declared'))
SELECT node_group,
       item ->> 'field' AS field,
       (item ->> 'field') || coalesce(':' || (item ->> 'effect'), '') AS slot,
       item ->> 'value' AS value,
       source,
       item ->> 'source_key' AS source_key,
       item ->> 'raw_value' AS raw_value,
       item ->> 'problem' AS problem,
       item ->> 'gpu' AS is_gpu,
       item ->> 'note' AS remark,
       iif(coalesce(item ->> 'problem', item ->> 'unused') IS NULL OR item ->> 'binding', rank, NULL)
           AS rank,
       position
FROM items
JOIN source_ranks ON source = item ->> 'source';

CREATE VIEW declarations AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'declared' AS declared,
       finding ->> 'complete' AS complete, -- it has both CPU and memory, and can stand alone
       finding ->> 'changed_run' AS changed_run, -- NULL if no pass has seen it change
       finding ->> 'changed_unix' AS changed_unix,
       object_id
FROM open_findings
WHERE topic = 'declaration';

-- Topic 'declaration': notices when a group's declared template changes, since its nodes then
-- stop being a guide to the next one. A typo is no change: the last good declaration stands.
CREATE VIEW derive_declarations AS
WITH leading AS (
    SELECT *, row_number() OVER (PARTITION BY node_group, slot ORDER BY rank, position DESC) AS place
    FROM declared_values WHERE rank IS NOT NULL AND source <> 'default'),
summaries AS MATERIALIZED (
    SELECT node_group,
           group_concat(slot || '=' || value, ' ') AS fields,
           count(problem) > 0 AS malformed,
           count(*) FILTER (WHERE field IN ('cpu', 'memory')) = 2 AND count(problem) = 0 AS complete
    FROM (SELECT * FROM leading WHERE place = 1 ORDER BY node_group, slot)
    GROUP BY node_group),
earlier AS MATERIALIZED (SELECT * FROM declarations),
compared AS (
    SELECT node_groups.object_id, node_group, coalesce(summaries.complete, 0) AS complete,
           iif(malformed, earlier.declared,
               format('%s %s', spec ->> 'machine_spec', fields)) AS declared,
           earlier.declared AS declared_before, changed_run, changed_unix
    FROM node_groups
    LEFT JOIN summaries USING (node_group)
    LEFT JOIN earlier USING (node_group))
SELECT object_id,
       json_object('node_group', node_group, 'declared', declared, 'complete', complete,
                   'changed_run', iif(declared <> declared_before, run_id, changed_run),
                   'changed_unix', iif(declared <> declared_before, now_unix, changed_unix))
       AS finding
FROM compared, latest_pass;

-- The nodes that a group's template is learned from. A node is `trusted` if it is Ready, in
-- service, and no older than the declared template. Others serve only where none is trusted.
CREATE VIEW model_nodes AS
WITH members AS MATERIALIZED (
    SELECT node_group, node, state, due_unix FROM instances
    WHERE node IS NOT NULL AND state <> 'deleting'),
declared AS MATERIALIZED (SELECT node_group, changed_unix FROM declarations),
pass AS MATERIALIZED (SELECT run_id, now_unix FROM latest_pass),
judged AS (
    SELECT node_group, node, created_unix, metadata_id, spec_id, status_id,
           state = 'ready' AND NOT cordoned AND NOT leaving AND status ->> 'gpus_are_out' IS NULL
               AND created_unix >= coalesce(changed_unix, created_unix) AS trusted,
           now_unix < due_unix
               OR pass.run_id = (SELECT run_id FROM object_log WHERE object_id = nodes.object_id) AS is_new
    FROM pass CROSS JOIN nodes JOIN members USING (node) JOIN declared USING (node_group))
SELECT node_group, node, trusted, is_new, metadata_id, spec_id, status_id,
       row_number() OVER newest_first AS age_rank,
       count(*) OVER (newest_first ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS peers
FROM (SELECT *, max(trusted) OVER (PARTITION BY node_group) AS any_trusted FROM judged)
WHERE trusted = any_trusted
WINDOW newest_first AS (PARTITION BY node_group ORDER BY created_unix DESC, node);

-- What nodes show: the numbers of the newest, and the labels and taints that all of them share.
CREATE VIEW learned_values AS
WITH passing AS MATERIALIZED (SELECT pattern FROM passing_taints),
-- A group's nodes are mostly alike but for their hostnames, so each sort is taken apart only once.
sorts AS (
    SELECT node_group, min(node) AS node, count(*) AS nodes, peers, trusted, max(is_new) AS is_new,
           age_rank = 1 AS is_newest, status_id,
           json_remove(metadata.body -> 'labels', '$."kubernetes.io/hostname"') AS labels,
           spec.body -> 'taints' AS taints
    FROM model_nodes
    CROSS JOIN document_log AS metadata ON metadata.document_id = metadata_id
    CROSS JOIN document_log AS spec ON spec.document_id = spec_id
    GROUP BY node_group, is_newest, labels, taints),
facts AS (
    SELECT node_group, node, nodes, is_newest, is_new, peers, trusted, part.key AS part,
           CASE part.key WHEN 'capacity' THEN fact.key
                         WHEN 'taint' THEN 'taint:' || (fact.value ->> 'key')
                         ELSE part.key || ':' || fact.key END AS field,
           iif(part.key = 'taint', format(':%s', fact.value ->> 'effect'), '') AS effect,
           CASE part.key WHEN 'taint' THEN format('%s:%s', fact.value ->> 'value', fact.value ->> 'effect')
                         WHEN 'capacity' THEN fact.value ->> 0
                         WHEN 'allocatable' THEN fact.value ->> 0
                         ELSE fact.value END AS value,
           iif(part.key IN ('capacity', 'allocatable'), fact.value ->> 1, NULL) AS raw_value
    FROM sorts
    CROSS JOIN document_log AS status ON status.document_id = status_id,
         json_each(json_object(
             'label', json(labels), 'taint', json(taints),
             'capacity', json(iif(is_newest, status.body -> 'capacity', NULL)),
             'allocatable', json(iif(is_newest, status.body -> 'allocatable', NULL)),
             'attachable', json(iif(is_newest, (
                 SELECT spec -> 'limits' FROM objects
                 WHERE (role, api_group, kind, namespace, name)
                     = ('csi-node', 'storage.k8s.io', 'CSINode', '', sorts.node)), NULL)))) AS part,
         json_each(part.value) AS fact
    WHERE part.type <> 'null'),
-- The witness of a shared mark is whichever node sorts first, which changes least often.
tallies AS (
    SELECT node_group, field, field || effect AS slot, value, raw_value, min(node) AS node, trusted,
           part NOT IN ('label', 'taint') OR sum(nodes) = peers AS is_shared,
           max(is_newest) AS on_newest,
           part = 'taint' AND NOT max(is_new) AS on_old_nodes,
           sum(sum(nodes)) OVER (PARTITION BY node_group, field) = peers AS all_have_key
    FROM facts
    WHERE NOT (part = 'taint' AND EXISTS (SELECT 1 FROM passing WHERE field GLOB 'taint:' || pattern))
    GROUP BY node_group, field, effect, value),
declared AS MATERIALIZED (SELECT node_group, declared || ' ' AS fields, changed_run FROM declarations),
-- Memory needs no table: it is what the pass before learned, unless the declaration changed
-- or an operator said to forget.
memory AS MATERIALIZED (
    SELECT node_group, field, slot, value, source_key, raw_value
    FROM template_fields JOIN declared USING (node_group)
    WHERE trusted AND note IS NULL AND first_run >= coalesce(changed_run, 0)
      AND node_group NOT IN (SELECT node_group FROM command_log
                             WHERE command = 'forget'
                               AND after_run = (SELECT previous_run FROM latest_pass))),
sightings AS (
    SELECT node_group, field, slot, value, 'live-node' AS source, node,
           coalesce(raw_value, value) AS raw_value, trusted,
           -- Remembered, an operator's taint would keep the group at zero for good.
           on_old_nodes AND NOT is_declared
               AND (node_group, slot, value) NOT IN (SELECT node_group, slot, value FROM memory) AS is_late
    FROM (SELECT *, instr(fields, format(' %s=%s ', slot, value)) AS is_declared
          FROM tallies JOIN declared USING (node_group))
    WHERE is_shared
       -- A group that spans zones keeps the set of them.
       OR (all_have_key AND (field GLOB 'label:*/zone' OR field GLOB 'label:*/zone-id'))
       -- Older nodes cannot contradict a declared mark that the newest node confirms.
       OR (on_newest AND is_declared)
    UNION ALL
    SELECT node_group, field, slot, value, 'remembered-node', source_key, raw_value, 1, 0 FROM memory),
compared AS (
    SELECT *, source = 'live-node' AS is_live,
           max(source = 'live-node' AND trusted) OVER (PARTITION BY node_group) AS group_is_live,
           max(source = 'live-node') OVER (PARTITION BY node_group, field) AS field_is_live,
           max(source = 'live-node') OVER (PARTITION BY node_group, field, value) AS value_is_live
    FROM sightings)
SELECT node_group, field, slot, value, source, node, raw_value, trusted, is_late
FROM compared
WHERE is_live OR NOT group_is_live
   OR ((field GLOB 'label:*/zone' OR field GLOB 'label:*/zone-id')
       AND field_is_live AND NOT value_is_live);

-- Topic 'template': picks the winner of each slot. A candidate without a rank cannot win.
CREATE VIEW derive_templates AS
WITH passing AS MATERIALIZED (SELECT pattern FROM passing_taints),
learned AS MATERIALIZED (SELECT * FROM learned_values),
copies AS MATERIALIZED (
    SELECT node_group AS copy, spec ->> 'copy_of' AS node_group FROM node_groups
    WHERE spec ->> 'copy_of' IS NOT NULL
      AND node_groups.node_group NOT IN (SELECT node_group FROM learned WHERE trusted)),
-- `trusted` is NULL for what is declared.
candidates AS (
    SELECT node_group, field, slot, value, source, node AS source_key, raw_value, trusted, is_late,
           NULL AS problem, NULL AS remark, NULL AS rank, 0 AS position
    FROM learned
    UNION ALL
    -- A copy starts its nodes as its original does, but for what follows from their hardware.
    SELECT copy, field, slot, value, source, node, raw_value, NULL, 0,
           NULL, 'from the nodes of the group that it copies', 7, 0
    FROM copies CROSS JOIN learned USING (node_group)
    WHERE trusted AND NOT is_late AND (field GLOB 'taint:*' OR field GLOB 'label:*')
      AND NOT EXISTS (SELECT 1 FROM (VALUES ('instance-'), ('gpu'), ('accelerator'), ('nvidia'), ('feature.'))
                      WHERE instr(field, column1))
    UNION ALL
    SELECT node_group, field, slot, value, source, source_key, raw_value, NULL, 0,
           problem, remark, rank, position
    FROM declared_values),
compared AS (
    SELECT *,
           max(trusted) OVER (PARTITION BY node_group) AS group_trusted, -- NULL without any node
           max(trusted) OVER (PARTITION BY node_group, slot, value) IS 1 AS confirmed,
           field GLOB 'taint:*'
               AND EXISTS (SELECT 1 FROM passing WHERE field GLOB 'taint:' || pattern) AS passes,
           min(rank) FILTER (WHERE problem IS NOT NULL) OVER same_amount AS malformed_rank,
           min(rank) FILTER (WHERE problem IS NULL) OVER same_amount AS declared_rank
    FROM candidates
    WINDOW same_amount AS (PARTITION BY node_group, replace(slot, 'allocatable:', ''))),
scaled AS MATERIALIZED (SELECT node_group, object_id, complete FROM declarations),
judged AS (
    SELECT object_id, node_group, field, slot, value, source, source_key, raw_value, trusted,
           problem, position,
           CASE WHEN trusted THEN 1
                WHEN NOT trusted THEN
                    CASE WHEN group_trusted THEN NULL
                         -- These seldom change, are seldom declared, and a default is a mere guess.
                         WHEN field GLOB 'label:*.kubernetes.io/zone'
                              OR field GLOB 'label:*.kubernetes.io/region'
                              OR field IN ('label:kubernetes.io/os', 'label:kubernetes.io/arch') THEN 8
                         WHEN complete THEN NULL
                         -- A node's allocatable goes only with its own capacity.
                         WHEN declared_rank < coalesce(malformed_rank, 8) THEN NULL
                         ELSE 8 END
                WHEN passes OR rank > malformed_rank THEN NULL
                WHEN problem IS NOT NULL AND group_trusted IS NOT NULL THEN NULL
                -- A node that does not report one of these refutes nothing.
                WHEN field IN ('cpu', 'memory', 'pods', 'label:kubernetes.io/os',
                               'label:kubernetes.io/arch') OR field GLOB 'attachable:*'
                     OR field GLOB 'reserved:*' OR field GLOB 'eviction:*' THEN rank
                WHEN confirmed OR group_trusted IS NOT 1 THEN rank
           END AS rank,
           CASE WHEN NOT trusted THEN 'the node is out of service, or older than the declared template'
                WHEN is_late THEN 'set after the nodes had started, so it will not be remembered'
                WHEN problem IS NOT NULL THEN problem
                WHEN passes THEN 'a node loses this taint as it starts'
                WHEN group_trusted AND NOT confirmed AND source <> 'default' AND rank IS NOT NULL
                     AND field NOT GLOB 'reserved:*' AND field NOT GLOB 'eviction:*'
                    THEN 'drift: the group''s nodes disagree'
                ELSE remark
           END AS note
    FROM compared JOIN scaled USING (node_group)),
ranked AS (
    SELECT *, rank IS NOT NULL AND 1 = rank() OVER (
                  PARTITION BY node_group, slot ORDER BY rank NULLS LAST, position DESC) AS wins
    FROM judged)
SELECT object_id,
       json_object('node_group', node_group, 'field', field, 'slot', slot, 'value', value,
                   'source', source, 'source_key', source_key, 'raw_value', raw_value,
                   'status', CASE WHEN problem IS NOT NULL THEN 'invalid'
                                  WHEN wins THEN 'used' ELSE 'overridden' END,
                   'note', note, 'trusted', trusted, 'blocks', wins AND problem IS NOT NULL)
       AS finding
FROM ranked;
