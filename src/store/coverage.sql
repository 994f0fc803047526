-- name: read_coverage
SELECT first_run, unixepoch(first_at) AS first_unix, last_run, unixepoch(last_at) AS last_unix,
       pruned_through
FROM coverage;

-- name: time_of_run
SELECT started_at FROM run_log WHERE run_id <= :run_id ORDER BY run_id DESC LIMIT 1;

-- name: time_of_pass_up_to_run
SELECT started_at FROM run_log WHERE run_id = (SELECT max(run_id) FROM pass_log WHERE run_id <= :run_id);

-- name: pass_up_to_run
SELECT max(run_id) FROM pass_log WHERE run_id <= :run_id;
