-- name: compared_passes
SELECT count(*) AS passes, min(at_unix) AS first_unix, max(at_unix) AS last_unix,
       max(at_unix - previous_unix) AS longest_wait, count(DISTINCT config_id) AS configurations
FROM pass_log CROSS JOIN run_log USING (run_id) CROSS JOIN pass_times USING (run_id)
WHERE run_id BETWEEN :first_run AND :last_run AND mode = 'dry-run';

-- name: compared_changes
SELECT * FROM comparisons
WHERE first_run <= :last_run AND coalesce(last_run >= :first_run, 1)
ORDER BY first_run, kind DESC, node_group, node, class;
