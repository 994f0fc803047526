-- name: read_retention
SELECT seconds, after_run,
       (SELECT started_at FROM run_log
        WHERE run_id = (SELECT min(run_id) FROM pass_log WHERE run_id > after_run)) AS next_pass_at
FROM retention WHERE flag = :flag;

-- name: note_retention
UPDATE retention SET seconds = :seconds WHERE flag = :flag AND seconds IS NOT :seconds;

-- name: has_live_run
SELECT EXISTS (SELECT 1 FROM run_log WHERE mode = 'live');
