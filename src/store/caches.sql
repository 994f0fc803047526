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
SELECT topic, object_id, document_id, finding_id, coalesce(since_run, first_run) AS first_run
FROM finding_log LEFT JOIN resumption_log USING (finding_id)
WHERE finding_id NOT IN (SELECT finding_id FROM finding_end_log);

CREATE TEMP VIEW due_stashed_pass AS
SELECT run_id
FROM (SELECT max(run_id) AS run_id FROM pass_log JOIN run_log USING (run_id) WHERE mode = 'live')
WHERE run_id < (SELECT max(run_id) FROM pass_log)
  AND run_id >= (SELECT coalesce(max(through_run), 0) FROM prune_before_stash);

CREATE TEMP VIEW due_stashed_objects AS
SELECT role, api_group, kind, namespace, name, object_id, uid,
       coalesce(created_at, (SELECT started_at FROM run_log WHERE run_id = born.run_id)) AS created_at,
       metadata_id, spec_id, status_id, deleting_at,
       (SELECT body ->> 'node' FROM document_log WHERE document_id = status_id) AS node
FROM (SELECT object_id, metadata_id, spec_id, status_id, deleting_at, max(run_id)
      FROM observation_log WHERE run_id <= (SELECT run_id FROM due_stashed_pass) GROUP BY object_id)
CROSS JOIN object_log AS born USING (object_id)
WHERE spec_id IS NOT NULL;

CREATE TEMP VIEW due_stashed_findings AS
SELECT topic, object_id, document_id, finding_id, coalesce(since_run, first_run) AS first_run
FROM due_stashed_pass AS pass
CROSS JOIN finding_log
LEFT JOIN finding_end_log USING (finding_id)
LEFT JOIN resumption_log USING (finding_id)
WHERE first_run <= pass.run_id AND coalesce(ending_run > pass.run_id, 1);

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
