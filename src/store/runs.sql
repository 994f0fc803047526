-- name: run_history
SELECT (SELECT max(started_at, coalesce(finished_at, 0))
        FROM run_log LEFT JOIN run_end_log USING (run_id) ORDER BY run_id DESC LIMIT 1) AS last_time,
       (SELECT max(started_at, coalesce(finished_at, 0))
        FROM run_log LEFT JOIN run_end_log USING (run_id)
        WHERE run_id = (SELECT max(run_id) FROM pass_log)) AS last_pass_time,
       EXISTS (SELECT 1 FROM source_log) AS is_bound,
       (SELECT cluster_uid FROM source_log) AS cluster_uid;

-- name: is_bound_to
SELECT 1 FROM source_log WHERE cluster_uid = :cluster_uid;

-- name: last_run
SELECT max(run_id) FROM run_log;

-- name: end_interrupted_run
INSERT INTO run_end_log (run_id, status, error)
SELECT run_id, 'interrupted', 'the process ended before the pass did'
FROM run_log
WHERE run_id > coalesce((SELECT max(run_id) FROM run_end_log), 0)
RETURNING run_id;

-- name: start_run
INSERT INTO run_log (started_at, mode, version, config_id)
VALUES (:now, :mode, :version, :config_id)
RETURNING run_id;

-- name: add_pass
INSERT INTO pass_log
VALUES (:run_id,
        coalesce((SELECT seed FROM latest_pass WHERE :keep_seed AND config = :config), :seed));

-- name: bind_source
INSERT INTO source_log VALUES (1, :run_id, :cluster_uid) ON CONFLICT DO NOTHING;

-- name: finish_run
INSERT INTO run_end_log
VALUES (:run_id, :finished_at, :duration_ms, iif(:error IS NULL, 'ok', 'failed'), :error);
