-- What a new node of each group would be, field by field, with every candidate for each field.

-- The lower rank wins. The gap at 8 is for a node that is a poor guide: see learned_values.
CREATE VIEW source_ranks (source, rank) AS
VALUES ('live-node', 1), ('remembered-node', 1), ('upstream-annotation', 2),
       ('openshift-annotation', 3), ('group-spec', 4), ('infrastructure-template', 5),
       ('default', 9);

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

-- The pods that a new node runs from the start, and the room that they take.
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

-- What a group says of its nodes, by itself or through its infrastructure template.
-- Candidates compete for a `slot`: the field, plus the effect for a taint.
-- A malformed value that is `binding` keeps its rank, so that nothing weaker stands in for it.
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
       iif(item ->> 'problem' IS NULL OR item ->> 'binding', rank, NULL) AS rank,
       position
FROM items
JOIN source_ranks ON source = item ->> 'source';

CREATE VIEW declarations AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'declared' AS declared,
       finding ->> 'complete' AS complete, -- it has both CPU and memory, and can stand alone
       finding ->> 'changed_run' AS changed_run, -- NULL if no pass has seen it change
       finding ->> 'changed_unix' AS changed_unix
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
    SELECT object_id, node_group, coalesce(summaries.complete, 0) AS complete,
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
    SELECT node_group, node FROM instances WHERE node IS NOT NULL AND state <> 'deleting'),
declared AS MATERIALIZED (SELECT node_group, changed_unix FROM declarations),
judged AS (
    SELECT node_group, node, created_unix, metadata, spec, status,
           ready AND NOT cordoned AND NOT leaving
               AND created_unix >= coalesce(changed_unix, created_unix) AS trusted
    FROM nodes JOIN members USING (node) JOIN declared USING (node_group))
SELECT node_group, node, trusted, metadata, spec, status,
       row_number() OVER (PARTITION BY node_group ORDER BY created_unix DESC, node) AS age_rank,
       count(*) OVER (PARTITION BY node_group) AS peers
FROM (SELECT *, max(trusted) OVER (PARTITION BY node_group) AS any_trusted FROM judged)
WHERE trusted = any_trusted;

-- What nodes show: the numbers of the newest, and the labels and taints that all of them share.
CREATE VIEW learned_values AS
WITH models AS MATERIALIZED (SELECT * FROM model_nodes),
passing AS MATERIALIZED (SELECT pattern FROM passing_taints),
numbers AS (
    SELECT node_group, iif(part.key = 'capacity', '', 'allocatable:') || amount.key AS field,
           amount.value ->> 0 AS value, amount.value ->> 1 AS raw_value, node, trusted
    FROM models, json_each(status) AS part, json_each(part.value) AS amount
    WHERE age_rank = 1 AND part.key IN ('capacity', 'allocatable')),
marks AS (
    SELECT node_group, 'label:' || key AS field, '' AS effect, value, node, age_rank, peers, trusted
    FROM models, json_each(metadata, '$.labels')
    WHERE key <> 'kubernetes.io/hostname'
    UNION ALL
    SELECT node_group, 'taint:' || (value ->> 'key'), format(':%s', value ->> 'effect'),
           format('%s:%s', value ->> 'value', value ->> 'effect'), node, age_rank, peers, trusted
    FROM models, json_each(spec, '$.taints') AS taint
    WHERE NOT EXISTS (SELECT 1 FROM passing WHERE taint.value ->> 'key' GLOB pattern)),
-- The witness of a shared mark is whichever node sorts first, which changes least often.
tallies AS (
    SELECT node_group, field, field || effect AS slot, value, min(node) AS node, trusted, peers,
           count(*) AS bearers, min(age_rank) = 1 AS on_newest,
           sum(count(*)) OVER (PARTITION BY node_group, field) AS bearers_of_key
    FROM marks GROUP BY node_group, field, effect, value),
live AS MATERIALIZED (
    SELECT node_group, field, field AS slot, value, node, raw_value, trusted FROM numbers
    UNION ALL
    SELECT node_group, field, slot, value, node, value, trusted
    FROM tallies
    WHERE bearers = peers
       -- A group that spans zones keeps the set of them.
       OR (bearers_of_key = peers AND (field GLOB 'label:*/zone' OR field GLOB 'label:*/zone-id'))
       -- Older nodes cannot contradict a declared mark that the newest node confirms.
       OR (on_newest AND (node_group, field, value) IN
                         (SELECT node_group, field, value FROM declared_values))),
-- Memory needs no table: it is what the pass before learned, unless the declaration has changed.
remembered AS (
    SELECT node_group, field, slot, value, source_key AS node, raw_value
    FROM template_fields JOIN declarations USING (node_group)
    WHERE trusted AND first_run >= coalesce(changed_run, 0))
SELECT node_group, field, slot, value, 'live-node' AS source, node, raw_value, trusted FROM live
UNION ALL
SELECT node_group, field, slot, value, 'remembered-node', node, raw_value, 1
FROM remembered
WHERE node_group NOT IN (SELECT node_group FROM live WHERE trusted)
   OR ((field GLOB 'label:*/zone' OR field GLOB 'label:*/zone-id')
       AND (node_group, field) IN (SELECT node_group, field FROM live)
       AND (node_group, field, value) NOT IN (SELECT node_group, field, value FROM live));

-- Topic 'template': picks the winner of each slot. A candidate without a rank cannot win.
CREATE VIEW derive_templates AS
WITH learned AS MATERIALIZED (SELECT * FROM learned_values),
passing AS MATERIALIZED (SELECT pattern FROM passing_taints),
knowledge AS MATERIALIZED (
    SELECT node_group, object_id, complete,
           node_group IN (SELECT node_group FROM learned) AS has_node,
           node_group IN (SELECT node_group FROM learned WHERE trusted) AS has_trusted_node
    FROM declarations JOIN node_groups USING (node_group)),
declared AS (
    SELECT *,
           field GLOB 'taint:*'
               AND EXISTS (SELECT 1 FROM passing WHERE field GLOB 'taint:' || pattern) AS passes,
           has_trusted_node AND (node_group, slot, value) NOT IN
               (SELECT node_group, slot, value FROM learned WHERE trusted) AS drifts
    FROM declared_values JOIN knowledge USING (node_group)),
candidates AS (
    SELECT object_id, node_group, field, slot, value, source, node AS source_key, raw_value,
           CASE WHEN trusted THEN 1 WHEN NOT complete AND NOT has_trusted_node THEN 8 END AS rank,
           0 AS position, trusted, NULL AS problem,
           iif(trusted, NULL, 'the node is out of service, or older than the declared template')
           AS note
    FROM learned JOIN knowledge USING (node_group)
    UNION ALL
    SELECT object_id, node_group, field, slot, value, source, source_key, raw_value,
           CASE WHEN passes OR (problem IS NOT NULL AND has_node) THEN NULL
                -- No node lacks these, so one that does not report them refutes nothing.
                WHEN field IN ('cpu', 'memory', 'pods', 'label:kubernetes.io/os',
                               'label:kubernetes.io/arch') THEN rank
                WHEN NOT drifts THEN rank
           END,
           position, 0, problem,
           CASE WHEN problem IS NOT NULL THEN problem
                WHEN passes THEN 'a node loses this taint as it starts'
                WHEN drifts AND source <> 'default' THEN 'drift: the group''s nodes disagree'
           END
    FROM declared),
ranked AS (
    SELECT *, rank IS NOT NULL AND 1 = rank() OVER (
                  PARTITION BY node_group, slot ORDER BY rank NULLS LAST, position DESC) AS wins
    FROM candidates)
SELECT object_id,
       json_object('node_group', node_group, 'field', field, 'slot', slot, 'value', value,
                   'source', source, 'source_key', source_key, 'raw_value', raw_value,
                   'status', CASE WHEN problem IS NOT NULL THEN 'invalid'
                                  WHEN wins THEN 'used' ELSE 'overridden' END,
                   'note', note, 'trusted', trusted, 'blocks', wins AND problem IS NOT NULL)
       AS finding
FROM ranked;
