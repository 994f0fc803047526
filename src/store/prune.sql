-- name: time_of_next_pass
SELECT started_at FROM run_log WHERE run_id = (SELECT min(run_id) FROM pass_log WHERE run_id > :run_id);

-- name: gap_after_pass
-- The usual gap is the shorter of the two before, so that one jump does not excuse the next.
WITH gaps AS (
    SELECT run_id, started_at - lag(started_at) OVER (ORDER BY run_id) AS seconds
    FROM (SELECT run_id FROM pass_log
          WHERE run_id <= (SELECT min(run_id) FROM pass_log WHERE run_id > :run_id)
          ORDER BY run_id DESC LIMIT 4)
    CROSS JOIN run_log USING (run_id))
SELECT min(seconds) FILTER (WHERE run_id > :run_id) AS gap,
       min(seconds) FILTER (WHERE run_id <= :run_id) AS usual_gap
FROM gaps;

-- name: last_admission_to_prune
-- Its age counts from the last pass or admission, and a cut falls only between seals. An admission
-- that a wrong clock dated in the future neither ages the others nor holds the cut back for good.
WITH newest AS (
    SELECT admission_id AS newest_id, max(:last_pass_at, min(admitted_at, :now)) AS time
    FROM admission_log ORDER BY admission_id DESC LIMIT 1)
SELECT max(last_position) FROM seal_log
WHERE stream = 'admission' AND last_position < coalesce(
    (SELECT admission_id FROM newest CROSS JOIN admission_log
     WHERE admitted_at >= time - :seconds
       AND (admitted_at <= max(time, :now) + 86400 OR admission_id = newest_id)
     ORDER BY admission_id LIMIT 1), 9e999);

-- name: file_bytes
SELECT page_count * page_size FROM pragma_page_count, pragma_page_size;

-- name: last_checkpoint_seal
SELECT max(seal_id) FROM seal_log INDEXED BY checkpoints WHERE is_checkpoint;

-- name: start_prune
REPLACE INTO unfinished_prune VALUES (1);
UPDATE spent_numbers
SET finding_id = max(finding_id, coalesce((SELECT max(finding_id) FROM finding_log), 0)),
    object_id = max(object_id, coalesce((SELECT max(object_id) FROM object_log), 0));

-- name: finish_prune
DELETE FROM unfinished_prune
WHERE :seal_id = (SELECT max(seal_id) FROM seal_log INDEXED BY checkpoints WHERE is_checkpoint);

-- name: count_prunable
SELECT max(rowid) FROM prunable;

-- name: delete_outdated_tags
DELETE FROM seal_tags
WHERE seal_id IN (
    SELECT seal.seal_id
    FROM (SELECT stream, last_position, max(seal_id) AS seal_id FROM seal_log
          WHERE is_checkpoint GROUP BY stream) AS checkpoint
    CROSS JOIN seal_log AS seal USING (stream)
    WHERE seal.seal_id < checkpoint.seal_id AND seal.last_position <= checkpoint.last_position);

-- name: create_used_documents
DROP TABLE IF EXISTS temp.used_documents;
CREATE TEMP TABLE used_documents (document_id INTEGER PRIMARY KEY);

-- name: note_used_documents
WITH stated AS MATERIALIZED (
    SELECT topic, document_id FROM finding_log
    WHERE finding_id > coalesce((SELECT finding_id FROM finding_log WHERE first_run < :first
                                 ORDER BY finding_id DESC), 0))
INSERT OR IGNORE INTO used_documents
SELECT * FROM (
    SELECT config_id AS document_id FROM run_log WHERE run_id >= :first
    UNION ALL SELECT document_id FROM reading_log WHERE run_id >= :first
    UNION ALL SELECT name_id FROM size_log WHERE run_id >= :first
    UNION ALL SELECT metadata_id FROM observation_log WHERE run_id >= :first
    UNION ALL SELECT spec_id FROM observation_log WHERE run_id >= :first
    UNION ALL SELECT status_id FROM observation_log WHERE run_id >= :first
    UNION ALL SELECT document_id FROM stated
    -- A group remembers a daemon by the documents of a pod that has gone.
    UNION ALL SELECT value FROM stated CROSS JOIN document_log USING (document_id), json_each(body, '$.seen')
              WHERE topic = 'daemon' AND key IN ('metadata_id', 'spec_id'))
WHERE document_id IS NOT NULL;

-- name: last_document
SELECT max(document_id) FROM document_log;

-- name: next_unused_document
SELECT document_id FROM document_log
WHERE document_id > :after AND document_id NOT IN used_documents ORDER BY document_id LIMIT 1;

-- name: delete_unused_documents
DELETE FROM document_log
WHERE document_id >= :first AND document_id < :first + :count AND document_id NOT IN used_documents;
