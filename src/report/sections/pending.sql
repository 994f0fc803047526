-- name: report_unhelpable_pods
-- Pods that were refused for the same causes are grouped, the longest waits first.
WITH verdicts AS (
    SELECT document_id, sum(seconds) AS seconds,
           -- One that a dry run saw first has another number in live passes.
           count(DISTINCT (SELECT coalesce(uid, object_id) FROM object_log
                           WHERE object_id = period_findings.object_id)) AS pods,
           min(object_id) AS example_id, min(first_run) AS first_run
    FROM period_findings CROSS JOIN document_log USING (document_id)
    WHERE topic = 'pod' AND body ->> 'verdict' = 'unhelpable'
    GROUP BY document_id)
SELECT count(*) OVER () AS total, pods, seconds, first_run,
       (SELECT started_at FROM run_log WHERE run_id = first_run) AS first_unix,
       (SELECT namespace || '/' || name FROM object_log WHERE object_id = example_id) AS pod,
       (SELECT body -> 'causes' FROM document_log
        WHERE document_id = verdicts.document_id) AS causes
FROM verdicts
ORDER BY seconds DESC, document_id LIMIT :limit;
