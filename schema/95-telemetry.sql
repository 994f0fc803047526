-- What Events and counters are made from: the rows that telemetry_progress has not passed yet.
-- Only live decisions have outcomes and actions, so no plan of a dry run is among them.

CREATE VIEW new_outcomes AS
SELECT decision_id, kind, node_group, group_id, node, target_before, delta,
       decision.reason, decision.detail, decision.run_id AS decided_run, ending.run_id AS settled_run,
       outcome, ending.reason AS outcome_reason, ending.detail AS outcome_detail, settled_at
FROM telemetry_progress AS progress
CROSS JOIN outcome_log AS ending
CROSS JOIN decision_log AS decision USING (decision_id)
WHERE settled_at >= (SELECT started_at FROM run_log WHERE run_id > progress.run_id ORDER BY run_id)
  AND ending.run_id > progress.run_id;

CREATE VIEW new_actions AS
SELECT step.* FROM action_log AS step WHERE action_id > (SELECT action_id FROM telemetry_progress);

CREATE VIEW new_failed_evictions AS
-- The pods that a drain asked in vain to evict, once it has been given up.
SELECT subject AS pod, decided_run, settled_run, settled_at
FROM new_outcomes CROSS JOIN action_log USING (decision_id)
WHERE outcome = 'failed' AND action IN ('evict', 'refusal')
GROUP BY decision_id, subject HAVING min(action = 'refusal');

CREATE VIEW coded_backoffs AS
-- Each group's last failure, with the code that Cluster Autoscaler has for it. That of an instance
-- on GCE starts its failure, as in "pool-a-x1 failed: QUOTA_EXCEEDED (out-of-resources): ...".
SELECT node_group, object_id, first_run, reason, detail, failure, failed_unix, seconds,
       CASE WHEN reason = 'provision-timeout' THEN 'timeout'
            WHEN reason <> 'create-error' THEN 'cloudProviderError'
            WHEN (SELECT config ->> 'cloud-provider' FROM latest_pass) = 'gce'
                THEN substr(failure, 1, instr(failure, ' (') - 1)
            ELSE 'ProvisioningFailed' END AS code
FROM (SELECT *, substr(detail, instr(detail, ' failed: ') + length(' failed: ')) AS failure
      FROM (SELECT finding ->> 'node_group' AS node_group, finding ->> 'reason' AS reason,
                   finding ->> 'detail' AS detail, finding ->> 'failed_unix' AS failed_unix,
                   finding ->> 'seconds' AS seconds, object_id, first_run
            FROM open_findings WHERE topic = 'backoff'));

CREATE VIEW new_shortfalls AS
-- Nodes that a live pass has found not to be coming.
SELECT backoff.*, provision_seconds, max(1, iif(
           reason = 'create-error',
           (SELECT count(*) FROM instances WHERE node_group = backoff.node_group
                                             AND state = 'failed' AND first_run = backoff.first_run),
           (SELECT count(*) FROM instances WHERE node_group = backoff.node_group
                                             AND state IN ('unregistered', 'unready')
                                             AND first_run = backoff.first_run)
           + (SELECT count(*) FROM vacancies WHERE node_group = backoff.node_group
                                               AND since_unix + provision_seconds <= failed_unix))) AS nodes
FROM coded_backoffs AS backoff
CROSS JOIN run_log ON run_id = first_run
CROSS JOIN node_groups USING (object_id)
WHERE first_run > (SELECT run_id FROM telemetry_progress) AND mode = 'live'
  AND reason IN ('create-error', 'provision-timeout');
