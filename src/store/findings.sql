-- name: start_findings
CREATE TEMP TABLE IF NOT EXISTS stated_findings (
    object_id INTEGER, document_id INTEGER, PRIMARY KEY (object_id, document_id)
) WITHOUT ROWID;
DELETE FROM stated_findings;

-- name: state_finding
INSERT OR IGNORE INTO stated_findings VALUES (:object_id, :document_id);

-- name: end_findings
INSERT INTO finding_end_log
SELECT finding_id, :run_id
FROM current_findings AS known
WHERE topic = :topic
  AND NOT EXISTS (SELECT 1 FROM stated_findings
                  WHERE (object_id, document_id) = (known.object_id, known.document_id));

-- name: begin_findings
INSERT INTO finding_log (first_run, topic, object_id, document_id)
SELECT :run_id, :topic, object_id, document_id
FROM stated_findings AS stated
WHERE NOT EXISTS (SELECT 1 FROM current_findings
                  WHERE (topic, object_id, document_id)
                      = (:topic, stated.object_id, stated.document_id));
