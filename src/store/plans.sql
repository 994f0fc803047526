-- name: add_dry_plan_if_new
INSERT INTO dry_plan_log
SELECT :run_id, :digest
WHERE :digest IS NOT (SELECT digest FROM dry_plan_log ORDER BY run_id DESC LIMIT 1);

-- name: add_decision
INSERT INTO decision_log (run_id, uid, kind, node_group, group_id, node, instance_id, target_before,
                          delta, reason, detail, facts, subject_role, subject_name, evicts, follows)
VALUES (:run_id, :uid, :kind, :node_group, :group_id, :node, :instance_id, :target_before,
        :delta, :reason, :detail, :facts, :subject_role, :subject, :evicts, :follows)
RETURNING decision_id;

-- name: add_expander_step
INSERT INTO expander_step_log
VALUES (:decision_id, :round, :position, :expander, :node_group, :nodes, :pods, :score, :kept);
