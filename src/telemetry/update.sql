-- name: telemetry_changes
-- No row unless the last run has ended, and has not been counted.
SELECT error,
       EXISTS (SELECT 1 FROM source_log WHERE cluster_uid IS NULL) AS is_snapshot,
       mode = 'live' AND run.run_id IN (SELECT run_id FROM pass_log) AS is_live_pass,
       EXISTS (SELECT 1 FROM pass_log WHERE run_id > progress.run_id) AS has_new_pass,
       -- Of the gauges, only the waits that timed out can change while a plan stands.
       EXISTS (SELECT 1 FROM standing_plan WHERE planned_run <= progress.run_id)
           AND NOT EXISTS (SELECT 1 FROM metric_samples WHERE name = 'timed_out_waits' AND value)
           AS plan_stands,
       EXISTS (SELECT 1 FROM new_outcomes) OR EXISTS (SELECT 1 FROM new_actions)
           OR EXISTS (SELECT 1 FROM open_decisions)
           OR EXISTS (SELECT 1 FROM current_findings
                      WHERE topic = 'backoff' AND first_run > progress.run_id) AS has_actions
FROM telemetry_progress AS progress
CROSS JOIN run_log AS run
CROSS JOIN run_end_log AS ending ON ending.run_id = run.run_id
WHERE run.run_id = (SELECT max(run_id) FROM run_log) AND run.run_id > progress.run_id;

-- name: advance_telemetry
UPDATE telemetry_progress
SET run_id = (SELECT max(run_id) FROM run_log),
    action_id = coalesce((SELECT max(action_id) FROM action_log), 0);

-- name: renew_group_status
UPDATE standings SET probed_at = (SELECT now_unix FROM latest_inputs);
