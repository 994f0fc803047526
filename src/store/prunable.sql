-- What a prune through :run_id drops. It leaves the state as it was after that run, and after
-- :live_run, from which the next live pass goes on. That is the same run, unless it was a dry one.

-- name: create_prunable
DROP TABLE IF EXISTS temp.prunable;
CREATE TEMP TABLE prunable (table_name TEXT, first_key INTEGER, second_key INTEGER DEFAULT 0,
                            UNIQUE (table_name, first_key, second_key));

-- name: row_is_prunable
SELECT 1 FROM prunable WHERE (table_name, first_key, second_key) = (:table_name, :first_key, :second_key);

-- name: last_live_run_to_keep
SELECT coalesce((SELECT run_id FROM pass_log JOIN run_log USING (run_id)
                 WHERE run_id BETWEEN (SELECT coalesce(max(through_run), 0) FROM prune_before_stash)
                                  AND :run_id
                   AND mode = 'live'
                 ORDER BY run_id DESC), :run_id);

-- name: list_prunable_readings
INSERT INTO prunable SELECT 'reading_log', run_id, 0 FROM reading_log WHERE run_id <= :run_id;

-- name: list_prunable_admissions
INSERT INTO prunable
SELECT 'admission_log', admission_id, 0 FROM admission_log WHERE admission_id <= :admission_id;

-- name: list_prunable_sizes
INSERT INTO prunable
SELECT 'size_log', run_id, name_id FROM size_log WHERE run_id <= :run_id
EXCEPT
SELECT 'size_log', run_id, name_id
FROM (SELECT name_id, nodes, max(run_id) AS run_id FROM size_log WHERE run_id <= :run_id GROUP BY 1)
WHERE nodes IS NOT NULL
ORDER BY 2, 3;

-- name: list_prunable_observations
-- The oldest first, so that an object that has gone never seems to be back.
WITH live AS MATERIALIZED (
    SELECT object_id, run_id
    FROM (SELECT object_id, spec_id, max(run_id) AS run_id FROM observation_log
          WHERE :live_run < :run_id AND run_id <= :live_run GROUP BY 1)
    WHERE spec_id IS NOT NULL)
INSERT INTO prunable
SELECT 'observation_log', run_id, object_id FROM observation_log WHERE run_id <= :run_id
EXCEPT
SELECT 'observation_log', run_id, object_id FROM live
EXCEPT
SELECT 'observation_log', run_id, object_id
FROM (SELECT object_id, spec_id, max(run_id) AS run_id FROM observation_log
      WHERE run_id <= :run_id GROUP BY 1)
WHERE spec_id IS NOT NULL OR object_id IN (SELECT object_id FROM live)
ORDER BY 2, 3;

-- name: list_prunable_findings
-- The template and the price that a decision was based on stay with it.
INSERT INTO prunable
SELECT 'finding_log', finding_id, 0
FROM finding_end_log CROSS JOIN finding_log USING (finding_id)
WHERE ending_run <= :run_id
  AND NOT (first_run <= :live_run AND :live_run < ending_run)
  AND NOT (topic IN ('template', 'price') AND EXISTS (
      SELECT 1 FROM decision_log
      WHERE run_id >= first_run AND run_id < ending_run AND group_id = object_id));

-- name: list_prunable_finding_ends
-- After their findings, so that none seems to hold again.
INSERT INTO prunable
SELECT 'finding_end_log', finding_id, 0 FROM finding_end_log AS ending
WHERE ending_run <= :run_id
  AND (finding_id IN (SELECT first_key FROM prunable WHERE table_name = 'finding_log')
       OR NOT EXISTS (SELECT 1 FROM finding_log WHERE finding_id = ending.finding_id));

-- name: list_prunable_resumptions
INSERT INTO prunable
SELECT 'resumption_log', finding_id, 0 FROM resumption_log AS resumed
WHERE run_id <= :run_id
  AND (finding_id IN (SELECT first_key FROM prunable WHERE table_name = 'finding_log')
       OR NOT EXISTS (SELECT 1 FROM finding_log WHERE finding_id = resumed.finding_id));

-- name: list_prunable_objects
INSERT INTO prunable
SELECT 'object_log', object_id, 0
FROM (SELECT object_id FROM object_log WHERE run_id <= :run_id
      EXCEPT
      SELECT object_id FROM observation_log
      WHERE run_id <= :run_id AND NOT EXISTS (
          SELECT 1 FROM prunable
          WHERE (table_name, first_key, second_key) = ('observation_log', run_id, object_id))
      EXCEPT
      SELECT object_id FROM finding_log
      WHERE first_run <= :run_id AND NOT EXISTS (
          SELECT 1 FROM prunable WHERE (table_name, first_key) = ('finding_log', finding_id))
      EXCEPT SELECT group_id FROM decision_log
      EXCEPT SELECT instance_id FROM decision_log);

-- name: prune_is_unfinished
SELECT count(*) FROM unfinished_prune;

-- name: last_checkpoint
SELECT max(last_position) FROM seal_log WHERE is_checkpoint AND stream = :stream;
