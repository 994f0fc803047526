-- name: usage_edition
SELECT edition FROM usage_edition;

-- name: pass_edition
SELECT max(run_id) FROM pass_log;
