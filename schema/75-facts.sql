-- The facts behind every cause, a row for each.

CREATE VIEW facts AS
-- Public: The facts behind each verdict, fault, backoff, decision and outcome, in the order in which
--     `detail` states them. Rows that a file had before format 11 have none.
--   source: `pod`, `node`, `fault`, `backoff`, `decision` or `outcome`.
--   subject: The pod, node or group that the cause is about.
--   node_group: The group that it concerns, if any.
--   decision_id: Of a decision or an outcome.
--   reason: The cause's reason code.
--   position: The fact's place in its cause, from 1.
--   code: One of `fact_kinds`.
--   resource, key: The resource, or the key of the label or taint, that the fact names.
--   needed, available: In millicores of CPU, and in whole units of any other resource.
--   limit: The minimum or maximum that applies. The name is a keyword, so quote it.
--   error_class: Of an error, such as `out-of-resources` or `denied`.
--   fields: All its fields, as JSON. `fact_fields` explains them.
--   first_run, last_run: The runs through which it held.
WITH causes (source, subject, node_group, decision_id, reason, facts, first_run, last_run) AS (
    SELECT 'pod', pod, node_group, NULL, reason, facts, first_run, last_run FROM pod_verdicts
    UNION ALL
    SELECT topic, iif(topic = 'node', name, finding ->> 'node_group'), finding ->> 'node_group', NULL,
           finding ->> 'reason', finding -> 'facts', first_run, last_run
    FROM findings JOIN object_log USING (object_id) WHERE topic IN ('node', 'fault', 'backoff')
    UNION ALL
    SELECT 'decision', subject_name, node_group, decision_id, reason, facts, run_id, run_id FROM decision_log
    UNION ALL
    SELECT 'outcome', subject_name, node_group, decision_id, ending.reason, ending.facts, ending.run_id,
           ending.run_id
    FROM outcome_log AS ending JOIN decision_log USING (decision_id))
SELECT source, subject, node_group, decision_id, reason,
       fact.key + 1 AS position,
       fact.value ->> 'code' AS code,
       fact.value ->> 'resource' AS resource,
       fact.value ->> 'key' AS key,
       fact.value ->> 'needed' AS needed,
       fact.value ->> 'available' AS available,
       fact.value ->> 'limit' AS "limit",
       fact.value ->> 'error_class' AS error_class,
       fact.value AS fields,
       first_run, last_run
FROM causes, json_each(facts) AS fact;
