-- name: stash_pass
INSERT INTO stashed_pass
SELECT previous_run FROM latest_pass
WHERE mode = 'dry-run' AND (SELECT mode FROM run_log WHERE run_id = previous_run) = 'live';

-- name: stash_caches
INSERT INTO stashed_objects SELECT * FROM current_objects;
INSERT INTO stashed_findings SELECT * FROM current_findings;

-- name: pass_resumes
SELECT 1 FROM stashed_pass CROSS JOIN latest_pass WHERE mode = 'live';

-- name: restore_findings
INSERT INTO finding_end_log
SELECT finding_id, (SELECT run_id FROM latest_pass) FROM current_findings
WHERE finding_id NOT IN (SELECT finding_id FROM stashed_findings)
  AND topic NOT IN (SELECT topic FROM finding_topics WHERE NOT is_stashed);
INSERT OR IGNORE INTO current_findings
SELECT * FROM stashed_findings WHERE topic NOT IN (SELECT topic FROM finding_topics WHERE NOT is_stashed);

-- name: record_resumed_findings
-- Leaves in the stash only those that are back in the cache, though the log has them as ended.
DELETE FROM stashed_findings
WHERE finding_id NOT IN (SELECT finding_id FROM current_findings CROSS JOIN finding_end_log USING (finding_id));
DELETE FROM current_findings WHERE finding_id IN (SELECT finding_id FROM stashed_findings);
INSERT INTO finding_log
SELECT (SELECT finding_id FROM last_finding) + row_number() OVER (ORDER BY finding_id),
       (SELECT run_id FROM latest_pass), topic, object_id, document_id
FROM stashed_findings;
INSERT INTO resumption_log
SELECT resumed.finding_id, resumed.first_run, stashed.first_run
FROM stashed_findings AS stashed
CROSS JOIN current_findings AS resumed USING (topic, object_id, document_id);

-- name: empty_stash
DELETE FROM stashed_pass;
DELETE FROM stashed_objects;
DELETE FROM stashed_findings;
