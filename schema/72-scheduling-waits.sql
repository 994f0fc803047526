-- Pods that a pass said would fit a node, and that the scheduler leaves waiting.

CREATE VIEW scheduling_waits AS
-- Since when every pass has said that a pod which still waits has room on a present node.
SELECT object_id,
       finding ->> 'reason' AS reason,
       finding ->> 'node' AS node, -- that the last pass named
       finding ->> 'since_unix' AS since_unix,
       finding ->> 'deadline_unix' AS deadline_unix
FROM open_findings
WHERE topic = 'scheduling-wait';

CREATE VIEW derive_scheduling_waits AS
-- Topic 'scheduling-wait'. It reads the verdicts of the pass before, so a pod that is placed at once costs
-- no row. The scheduler gets two minutes, and for a nominated pod the time for those it preempts to end.
WITH pass AS MATERIALIZED (
    SELECT (SELECT started_at FROM run_log WHERE run_id = previous_run) AS last_unix,
           min(120, config ->> 'max-node-provision-time') AS seconds,
           config ->> 'max-graceful-termination-sec' AS grace_seconds
    FROM latest_pass WHERE trusted_previous_run IS NOT NULL),
verdicts AS MATERIALIZED (
    SELECT document_id, body ->> '$.causes[0].reason' AS reason, body ->> '$.causes[0].node' AS host
    FROM document_log
    WHERE document_id IN (SELECT document_id FROM current_findings WHERE topic = 'pod')
      AND reason IN ('fits-node', 'nominated')),
waiting AS (
    SELECT object_id, reason, host, seconds + iif(reason = 'nominated', grace_seconds, 0) AS seconds,
           coalesce((SELECT since_unix FROM scheduling_waits
                     WHERE (object_id, reason) = (verdict.object_id, verdicts.reason)), last_unix)
           AS since_unix
    FROM (SELECT 1 FROM verdicts LIMIT 1) CROSS JOIN pass
    CROSS JOIN current_findings AS verdict
    CROSS JOIN verdicts USING (document_id)
    CROSS JOIN (SELECT object_id, namespace, name FROM object_log) USING (object_id)
    CROSS JOIN pods USING (namespace, name, object_id)
    WHERE topic = 'pod' AND node IS NULL AND deleting_unix IS NULL AND status ->> 'unschedulable')
SELECT object_id,
       json_object('reason', reason, 'node', host, 'since_unix', since_unix,
                   'deadline_unix', since_unix + seconds) AS finding
FROM waiting;

CREATE VIEW scheduling_trials AS
-- The pods that the scheduler did not place by the deadline, and how far their trial of a new node is.
SELECT object_id, pod, node, namespace, metadata_id, spec_id, status ->> 'message' AS message,
       finding ->> 'stage' AS stage,
       finding ->> 'since_unix' AS since_unix,
       finding ->> 'last_node_id' AS last_node_id
FROM open_findings
CROSS JOIN (SELECT object_id, namespace, name FROM object_log) USING (object_id)
CROSS JOIN pods USING (namespace, name, object_id)
WHERE topic = 'scheduling-trial';
