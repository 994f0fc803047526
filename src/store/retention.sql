-- name: read_retention
SELECT coalesce((SELECT seconds FROM retention WHERE flag = :flag), :default);

-- name: note_retention
UPDATE retention SET seconds = :seconds WHERE flag = :flag AND seconds IS NOT :seconds;

-- name: has_live_run
SELECT EXISTS (SELECT 1 FROM run_log WHERE mode = 'live');
