-- name: create_due_caches
-- What each cache should hold, given the logs. Triggers reach the same a row at a time.
CREATE TEMP VIEW due_objects AS
SELECT role, api_group, kind, namespace, name, object_id, uid,
       coalesce(created_at, (SELECT started_at FROM run_log WHERE run_id = born.run_id)) AS created_at,
       metadata_id, spec_id, status_id, deleting_at,
       (SELECT body ->> 'node' FROM document_log WHERE document_id = status_id) AS node
FROM (SELECT object_id, metadata_id, spec_id, status_id, deleting_at, max(run_id)
      FROM observation_log GROUP BY object_id)
CROSS JOIN object_log AS born USING (object_id)
WHERE spec_id IS NOT NULL;

CREATE TEMP VIEW due_findings AS
SELECT topic, object_id, document_id, finding_id, first_run
FROM finding_log WHERE finding_id NOT IN (SELECT finding_id FROM finding_end_log);

CREATE TEMP VIEW due_sizes AS
SELECT name_id, run_id
FROM (SELECT name_id, nodes, max(run_id) AS run_id FROM size_log GROUP BY name_id)
WHERE nodes IS NOT NULL;

CREATE TEMP VIEW due_decisions AS
SELECT decision_id FROM decision_log
WHERE uid IS NOT NULL AND decision_id NOT IN (SELECT decision_id FROM outcome_log);

CREATE TEMP VIEW due_removals AS
SELECT decision_id FROM decision_log WHERE uid IS NOT NULL AND instance_id IS NOT NULL
EXCEPT SELECT decision_id FROM outcome_log WHERE outcome <> 'done'
EXCEPT SELECT decision_id FROM action_log WHERE action IN ('confirm', 'miss');
