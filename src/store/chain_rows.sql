-- The rows of each sealed table from position :first on, in order. The position comes first, then
-- the keys, then the other columns. A column named *_document is hashed with that document's body.
-- One named *_if_set is hashed only where it is not NULL, so it can be added to a released table.
--
-- Where no index has the position, the rows are found from the table's end, since keys grow with it.
-- For the same reason the order of the keys is that of the positions, and SQLite need not sort.

-- name: sealed_runs
SELECT run_id, run_id, started_at, mode, version, config_id AS config_document
FROM run_log WHERE run_id >= :first ORDER BY 1;

-- name: sealed_passes
SELECT run_id, run_id, seed FROM pass_log WHERE run_id >= :first ORDER BY 1;

-- name: sealed_sources
SELECT run_id, run_id, cluster_uid FROM source_log WHERE run_id >= :first;

-- name: sealed_dry_plans
SELECT run_id, run_id, digest FROM dry_plan_log WHERE run_id >= :first ORDER BY 1;

-- name: sealed_decisions
SELECT run_id, decision_id, uid, kind, node_group, group_id, node, instance_id, target_before, delta,
       reason, detail, facts AS facts_if_set, subject_role AS role_if_set, subject_name AS name_if_set,
       evicts AS evicts_if_set, follows AS follows_if_set
FROM decision_log WHERE run_id >= :first ORDER BY 1, 2;

-- name: sealed_expander_steps
-- A step without its decision waits for a later seal, so that the missing decision is found first.
SELECT coalesce(run_id, 1 << 62), decision_id, position, expander, step.node_group, nodes, pods, score,
       kept, nullif(round, 1) AS round_if_set
FROM expander_step_log AS step LEFT JOIN decision_log USING (decision_id)
WHERE decision_id > coalesce((SELECT decision_id FROM decision_log WHERE run_id < :first
                              ORDER BY run_id DESC, decision_id DESC), -9e999)
ORDER BY decision_id, round, position, step.node_group;

-- name: sealed_actions
SELECT run_id, action_id, decision_id, acted_at, action, subject, detail, target_size, generation,
       facts AS facts_if_set
FROM action_log
WHERE action_id > coalesce((SELECT action_id FROM action_log WHERE run_id < :first
                            ORDER BY action_id DESC), -9e999)
ORDER BY action_id;

-- name: sealed_outcomes
SELECT run_id, decision_id, settled_at, outcome, reason, detail, facts AS facts_if_set
FROM outcome_log
WHERE settled_at >= coalesce((SELECT started_at FROM run_log WHERE run_id = :first), -9e999)
  AND run_id >= :first
ORDER BY 1, 2;

-- name: sealed_run_ends
SELECT run_id, run_id, finished_at, duration_ms, status, error
FROM run_end_log WHERE run_id >= :first ORDER BY 1;

-- name: sealed_readings
SELECT run_id, run_id, document_id AS reading_document
FROM reading_log WHERE run_id >= :first ORDER BY 1;

-- name: sealed_objects
SELECT run_id, object_id, role, api_group, kind, namespace, name, uid, created_at
FROM object_log
WHERE object_id > coalesce((SELECT object_id FROM object_log WHERE run_id < :first
                            ORDER BY object_id DESC), -9e999)
ORDER BY object_id;

-- name: sealed_observations
SELECT run_id, run_id, object_id, metadata_id AS metadata_document, spec_id AS spec_document,
       status_id AS status_document, deleting_at
FROM observation_log WHERE run_id >= :first ORDER BY 1, 3;

-- name: sealed_findings
SELECT first_run, finding_id, topic, object_id, document_id AS finding_document
FROM finding_log
WHERE finding_id > coalesce((SELECT finding_id FROM finding_log WHERE first_run < :first
                             ORDER BY finding_id DESC), -9e999)
ORDER BY finding_id;

-- name: sealed_finding_ends
SELECT ending_run, finding_id
FROM finding_end_log WHERE ending_run - 1 >= :first - 1 ORDER BY ending_run - 1, finding_id;

-- name: sealed_sizes
SELECT run_id, run_id, name_id AS name_document, target_size, nodes, ready, cpu_allocatable,
       cpu_requested, memory_allocatable, memory_requested
FROM size_log WHERE run_id >= :first ORDER BY 1, 3;

-- name: sealed_resumptions
SELECT run_id, finding_id, since_run FROM resumption_log WHERE run_id >= :first ORDER BY 1, 2;

-- name: sealed_commands
SELECT command_id, command_id, issued_at, after_run, user, command, node_group, reason, options
FROM command_log WHERE command_id >= :first ORDER BY 1;

-- name: sealed_admissions
SELECT admission_id, admission_id, admitted_at, review, namespace, pod, is_named, workload, container,
       step, resource, field, old_value, new_value, applied, reason, detail
FROM admission_log WHERE admission_id >= :first ORDER BY 1;

-- name: sealed_admission_losses
SELECT loss_id, loss_id, noted_at, lost, cause FROM admission_loss_log WHERE loss_id >= :first ORDER BY 1;
