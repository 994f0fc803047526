-- name: report_blockers
-- A node that is well used, new, leaving or in no group is not blocked: nobody wants it removed. Nor
-- is one that only waits out its time. schema/reports/blockers.sql counts the same.
-- Most verdicts are of the first sort, and instr() passes over them without parsing any JSON.
WITH kept AS (
    SELECT body ->> 'workload' AS workload, body ->> 'reason' AS reason, body, object_id, seconds,
           first_run, last_run
    FROM period_findings CROSS JOIN document_log USING (document_id)
    WHERE topic = 'node' AND NOT instr(body, '"reason":"utilization"')
      AND NOT instr(body, '"verdict":"draining"') AND body ->> 'node_group' IS NOT NULL),
blockers AS (
    -- With max(), SQLite takes `body` from the latest row.
    SELECT workload, reason, sum(seconds) AS seconds, count(DISTINCT object_id) AS nodes,
           max(last_run), body ->> 'detail' AS detail,
           json_group_array(json_object('node_group', body ->> 'node_group',
                                        'first_run', first_run, 'last_run', last_run))
               FILTER (WHERE :has_prices) AS holds
    FROM kept
    WHERE reason NOT IN ('starting', 'leaving', 'expects-pods', 'empty', 'pods-fit-elsewhere')
    GROUP BY workload, reason)
SELECT workload, reason, seconds, nodes, detail, holds, max(seconds) OVER () AS most_seconds
FROM blockers
ORDER BY workload IS NULL, seconds DESC, workload, reason;
