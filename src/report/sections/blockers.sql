-- name: report_blockers
-- A node that is well used, new, leaving or in no group is not blocked: nobody wants it removed.
-- Most verdicts are of the first sort, and instr() passes over them without parsing any JSON.
WITH kept AS (
    SELECT body ->> 'workload' AS workload, body ->> 'reason' AS reason, body, object_id, seconds,
           last_run
    FROM period_findings CROSS JOIN document_log USING (document_id)
    WHERE topic = 'node' AND NOT instr(body, '"reason":"utilization"')
      AND instr(body, '"verdict":"kept"')),
blockers AS (
    -- With max(), SQLite takes `body` from the latest row.
    SELECT workload, reason, sum(seconds) AS seconds, count(DISTINCT object_id) AS nodes,
           max(last_run), body ->> 'detail' AS detail
    FROM kept
    WHERE reason NOT IN ('starting', 'leaving', 'no-node-group', 'expects-pods')
    GROUP BY workload, reason)
SELECT workload, reason, seconds, nodes, detail, max(seconds) OVER () AS most_seconds
FROM blockers
ORDER BY workload IS NULL, seconds DESC, workload, reason;
