-- name: usage_generation
SELECT edition FROM usage_edition;

-- name: pass_run_id
SELECT max(run_id) FROM pass_log;
