-- name: read_retention
SELECT coalesce((SELECT value FROM retention WHERE flag = :flag), :default);

-- name: note_retention
UPDATE retention SET value = :value WHERE flag = :flag AND value IS NOT :value;

-- name: has_live_run
SELECT EXISTS (SELECT 1 FROM run_log WHERE mode = 'live');
