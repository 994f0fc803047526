-- name: orders_of_run
SELECT decision_id, decision.uid AS decision_uid, target_before,
       target_before + delta AS target_after,
       api_group, scaled.kind, namespace, name, scaled.uid, spec
FROM decision_log AS decision
JOIN objects AS scaled ON role = 'group' AND object_id = group_id
WHERE run_id = :run_id
ORDER BY decision_id;

-- name: add_outcome
INSERT INTO outcome_log VALUES (:decision_id, :run_id, :now, :outcome, :reason, :detail);

-- name: settle_decisions
-- A missing ID proves nothing, since another writer can erase it, so the size is evidence too.
-- Either way the pass plans from the size that it sees, and so orders nothing twice.
WITH judged AS (
    SELECT decision_id, status ->> 'target_size' AS target,
           CASE WHEN status ->> 'last_decision' = decision.uid THEN 'marked'
                WHEN status ->> 'target_size' = target_before + delta THEN 'sized'
                WHEN status ->> 'target_size' = target_before THEN 'untouched'
                ELSE 'changed'
           END AS evidence
    FROM open_decisions
    JOIN decision_log AS decision USING (decision_id)
    LEFT JOIN objects ON role = 'group' AND object_id = group_id),
meanings (evidence, outcome, reason, detail) AS (
    VALUES ('marked', 'done', 'found-applied', 'the group bears the decision''s ID'),
           ('sized', 'done', 'found-applied', 'the group has the size that was asked for'),
           ('untouched', 'abandoned', 'not-applied', 'the group still has its old size'),
           ('changed', 'abandoned', 'group-changed', 'the group has changed or gone since'))
INSERT INTO outcome_log
SELECT decision_id, :run_id, :now, outcome, reason, 'its pass saw no reply; ' || detail
FROM judged JOIN meanings USING (evidence);
