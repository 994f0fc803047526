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

-- name: end_of_slice
-- No row if all the state after the first pass fits one slice.
SELECT run_id FROM observation_log WHERE run_id > :first_run ORDER BY run_id LIMIT 1 OFFSET :rows;

-- name: has_state_to_drop
SELECT 1 FROM (SELECT run_id FROM observation_log WHERE run_id > :first_run
               UNION ALL SELECT run_id FROM reading_log WHERE run_id > :first_run)
LIMIT 1 OFFSET :rows;
