-- name: report_runs
SELECT count(pass.run_id) AS passes,
       count(pass.run_id) FILTER (WHERE mode = 'dry-run') AS dry_passes,
       count(*) FILTER (WHERE status <> 'ok') AS bad_runs,
       (SELECT coalesce(error, 'it was interrupted') FROM run_end_log
        WHERE run_id BETWEEN :first_run AND :last_run AND status <> 'ok'
        ORDER BY run_id DESC LIMIT 1) AS last_error
FROM run_log LEFT JOIN pass_log AS pass USING (run_id) LEFT JOIN run_end_log USING (run_id)
WHERE run_id BETWEEN :first_run AND :last_run;
