-- Why a group cannot be scaled. A fault in one group stops no other.

CREATE VIEW group_faults AS
-- Public: Why a group is skipped.
--   node_group: The group's ID.
--   reason, detail: The gravest fault.
--   first_run, last_run: The runs through which it held.
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'reason' AS reason,
       finding ->> 'detail' AS detail,
       first_run,
       last_run
FROM findings
WHERE topic = 'fault';

CREATE VIEW open_faults AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'reason' AS reason,
       finding ->> 'detail' AS detail,
       -- A group without a template cannot grow, but can still be repaired and shrunk.
       finding ->> 'reason' NOT IN ('invalid-template', 'no-template') AS freezes,
       first_run
FROM open_findings
WHERE topic = 'fault';

CREATE VIEW derive_faults AS
-- Topic 'fault': the gravest one of each group.
WITH scaled AS MATERIALIZED (SELECT * FROM node_groups),
fields AS MATERIALIZED (
    SELECT * FROM template_fields WHERE blocks OR (status = 'used' AND field IN ('cpu', 'memory'))),
faults (node_group, gravity, reason, detail) AS (
    SELECT node_group, 8, status ->> '$.fault.reason', status ->> '$.fault.detail'
    FROM scaled WHERE status ->> 'fault' IS NOT NULL
    UNION ALL
    SELECT node_group, 7, 'group-deleting', 'the group is being deleted'
    FROM scaled WHERE deleting_unix IS NOT NULL
    UNION ALL
    SELECT node_group, 6, 'group-paused',
           iif(spec ->> 'paused_from_above', 'its controller reports the condition Paused',
               'the annotation cluster.x-k8s.io/paused is set')
    FROM scaled WHERE paused
    UNION ALL
    SELECT node_group, 5, 'invalid-bounds', spec ->> 'bounds_problem'
    FROM scaled WHERE spec ->> 'bounds_problem' IS NOT NULL
    UNION ALL
    SELECT node_group, 4, 'no-target-size', 'spec.replicas is not set'
    FROM scaled WHERE target_size IS NULL
    UNION ALL
    SELECT node_group, 3, 'ambiguous-machines',
           format('the Machine %s has the same provider ID as another', min(machine))
    FROM instances WHERE ambiguous AND state <> 'deleting' GROUP BY node_group
    UNION ALL
    SELECT node_group, 2, 'invalid-template',
           min(format('%s%s: %s', source_key, ' is "' || raw_value || '"', note))
    FROM fields WHERE blocks GROUP BY node_group
    UNION ALL
    SELECT node_group, 1, 'no-template',
           format('no node, annotation or infrastructure template gives the %s of a new node',
                  group_concat(column1, ' or '))
    FROM scaled, (VALUES ('cpu'), ('memory'))
    WHERE (node_group, column1) NOT IN (SELECT node_group, field FROM fields)
    GROUP BY node_group)
SELECT object_id,
       json_object('node_group', node_group, 'reason', reason, 'detail', detail) AS finding
FROM (SELECT node_group, reason, detail, max(gravity) FROM faults GROUP BY node_group)
JOIN scaled USING (node_group);
