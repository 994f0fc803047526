-- Why a group cannot be scaled.

CREATE VIEW group_faults AS
-- Public: Why a group is skipped. A fault in one group stops no other.
--   node_group: The group's ID.
--   reason, detail: The most serious fault.
--   first_run, last_run: The runs through which it held.
--   facts: What `detail` says, as JSON.
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'reason' AS reason,
       finding ->> 'detail' AS detail,
       first_run,
       last_run,
       finding -> 'facts' AS facts
FROM findings
WHERE topic = 'fault';

CREATE VIEW open_faults AS
-- The faults that still hold. One that `freezes` its group stops every change to it.
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'reason' AS reason,
       finding ->> 'detail' AS detail,
       -- A group without a template cannot grow, but can still be repaired and shrunk.
       finding ->> 'reason' NOT IN ('invalid-template', 'no-template') AS freezes,
       first_run,
       finding
FROM open_findings
WHERE topic = 'fault';

CREATE VIEW derive_faults AS
-- Topic 'fault': the most serious one of each group.
WITH scaled AS MATERIALIZED (SELECT * FROM node_groups),
fields AS MATERIALIZED (
    SELECT * FROM template_fields WHERE blocks OR (status = 'used' AND field IN ('cpu', 'memory'))),
faults (node_group, severity, reason, fact) AS (
    SELECT node_group, 8, status ->> '$.fault.reason',
           json_object('code', 'reported', 'message', status ->> '$.fault.detail')
    FROM scaled WHERE status ->> 'fault' IS NOT NULL
    UNION ALL
    SELECT node_group, 7, 'group-deleting', json_object('code', 'group-deleting')
    FROM scaled WHERE deleting_unix IS NOT NULL
    UNION ALL
    SELECT node_group, 6, 'group-paused',
           json_object('code', 'reported',
                       'message', coalesce('the annotation ' || (spec ->> 'pause_annotation') || ' is set',
                                           'its controller reports the condition Paused'))
    FROM scaled WHERE paused
    UNION ALL
    SELECT node_group, 5, 'invalid-bounds', json_object('code', 'reported', 'message', spec ->> 'bounds_problem')
    FROM scaled WHERE spec ->> 'bounds_problem' IS NOT NULL
    UNION ALL
    SELECT node_group, 4, 'no-target-size', json_object('code', 'no-target-size')
    FROM scaled WHERE target_size IS NULL
    UNION ALL
    SELECT node_group, 3, 'ambiguous-machines',
           json_object('code', 'same-provider-id', 'instance', min(machine))
    FROM instances WHERE ambiguous AND state <> 'deleting' GROUP BY node_group
    UNION ALL
    SELECT node_group, 2, 'invalid-template',
           min(json_object('code', 'invalid-template', 'key', source_key, 'value', CAST(raw_value AS TEXT),
                           'message', note))
    FROM fields WHERE blocks GROUP BY node_group
    UNION ALL
    SELECT node_group, 1, 'no-template',
           json_object('code', 'no-template', 'resource', min(column1), 'key', nullif(max(column1), min(column1)))
    FROM scaled, (VALUES ('cpu'), ('memory'))
    WHERE (node_group, column1) NOT IN (SELECT node_group, field FROM fields)
    GROUP BY node_group)
SELECT object_id,
       json_object('node_group', node_group, 'reason', reason, 'facts', json_array(json(fact))) AS finding
FROM (SELECT node_group, reason, fact, max(severity) FROM faults GROUP BY node_group)
JOIN scaled USING (node_group);
