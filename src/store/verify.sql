-- name: all_documents
SELECT body, document_id, digest FROM document_log;

-- name: repeated_documents
SELECT format('the row of document_log with document_id %d was inserted', max(document_id)) AS fault
FROM document_log
WHERE digest IN (SELECT digest FROM document_log GROUP BY digest HAVING count(*) > 1)
GROUP BY body HAVING count(*) > 1;

-- name: last_seal
SELECT max(seal_id) FROM seal_log;

-- name: all_seals
SELECT tags, seal_log.* FROM seal_log LEFT JOIN seal_tags USING (seal_id) ORDER BY seal_id;

-- name: last_checkpoints
SELECT tags, seal_log.* FROM seal_log LEFT JOIN seal_tags USING (seal_id)
WHERE seal_id IN (SELECT max(seal_id) FROM seal_log WHERE is_checkpoint GROUP BY stream);

-- name: open_run
SELECT run_id FROM (SELECT max(run_id) AS run_id FROM run_log)
WHERE run_id NOT IN (SELECT run_id FROM run_end_log);

-- name: cache_faults
WITH faults (cache, key_name, key) AS (
    SELECT 'current_objects', 'object_id', object_id
    FROM (SELECT * FROM due_objects UNION ALL SELECT * FROM current_objects)
    GROUP BY object_id, role, api_group, kind, namespace, name, uid, created_at, metadata_id, spec_id,
             status_id, deleting_at, node
    HAVING count(*) = 1
    UNION ALL
    SELECT 'current_findings', 'finding_id', finding_id
    FROM (SELECT * FROM due_findings UNION ALL SELECT * FROM current_findings)
    GROUP BY finding_id, topic, object_id, document_id, first_run HAVING count(*) = 1
    UNION ALL
    SELECT 'stashed_pass', 'run_id', run_id
    FROM (SELECT * FROM due_stashed_pass UNION ALL SELECT * FROM stashed_pass)
    GROUP BY run_id HAVING count(*) = 1
    UNION ALL
    SELECT 'stashed_objects', 'object_id', object_id
    FROM (SELECT * FROM due_stashed_objects UNION ALL SELECT * FROM stashed_objects)
    GROUP BY object_id, role, api_group, kind, namespace, name, uid, created_at, metadata_id, spec_id,
             status_id, deleting_at, node
    HAVING count(*) = 1
    UNION ALL
    SELECT 'stashed_findings', 'finding_id', finding_id
    FROM (SELECT * FROM due_stashed_findings UNION ALL SELECT * FROM stashed_findings)
    GROUP BY finding_id, topic, object_id, document_id, first_run HAVING count(*) = 1
    UNION ALL
    SELECT 'current_sizes', 'name_id', name_id
    FROM (SELECT * FROM due_sizes UNION ALL SELECT * FROM current_sizes)
    GROUP BY name_id, run_id HAVING count(*) = 1
    UNION ALL
    SELECT 'open_decisions', 'decision_id', decision_id
    FROM (SELECT * FROM due_decisions UNION ALL SELECT * FROM open_decisions)
    GROUP BY decision_id HAVING count(*) = 1
    UNION ALL
    SELECT 'open_removals', 'decision_id', decision_id
    FROM (SELECT * FROM due_removals UNION ALL SELECT * FROM open_removals)
    GROUP BY decision_id HAVING count(*) = 1)
SELECT format('the row of %s with %s %d was altered, deleted or inserted: the logs say otherwise',
              cache, key_name, key) AS fault
FROM faults
UNION ALL
SELECT format('the row of known_kinds for %s is missing', kind)
FROM (SELECT role, api_group, kind FROM current_objects EXCEPT SELECT * FROM known_kinds);

-- name: schema_entries
-- The guards are left out: they only stop accidents, and the chain does not depend on them.
SELECT type, name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' AND name NOT GLOB 'no_*';

-- name: has_other_views
SELECT min(schema_digest <> :digest) FROM installed_views;

-- name: schema_faults
WITH due AS MATERIALIZED (
    SELECT value ->> 'type' AS type, value ->> 'name' AS name, value ->> 'sql' AS sql FROM json_each(:entries))
SELECT format('the %s %s %s', due.type, name, iif(found.sql IS NULL, 'is missing', 'was altered')) AS fault
FROM due LEFT JOIN sqlite_schema AS found USING (name)
WHERE found.sql IS NOT due.sql AND NOT (:skips_views AND due.type = 'view');
