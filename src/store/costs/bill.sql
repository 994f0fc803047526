-- name: billable_times
-- The first pass ever, and the end of the last. The costs of some between them may not be on record.
SELECT (SELECT started_at FROM pass_log JOIN run_log USING (run_id) ORDER BY run_id) AS first_unix,
       (SELECT started_at + held_seconds FROM pass_gaps
        WHERE NOT live_only AND run_id = (SELECT max(run_id) FROM pass_log)) AS last_unix,
       coalesce((SELECT watched ->> '$[0][0]' FROM cost_totals ORDER BY day),
                (SELECT started_at FROM costed_passes ORDER BY run_id)) AS first_costed_unix;
