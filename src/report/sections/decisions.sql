-- name: report_decision
SELECT run_id, target_before, reason, detail, outcome_reason, outcome_detail, hourly_cost,
       unixepoch(settled_at) AS settled_unix
FROM decisions WHERE decision_id = :decision_id;

-- name: report_expander_steps
-- Of each expander's options, the winner comes first, then others that it kept, and then the
-- nearest misses. Later rounds, which only add nodes, are left to the view.
SELECT position, expander, node_group, nodes, pods, score, kept
FROM expander_steps
WHERE decision_id = :decision_id AND round = 1
ORDER BY position, node_group = :winner DESC, kept DESC,
         abs(score - max(iif(kept, score, NULL)) OVER (PARTITION BY position)) NULLS LAST,
         node_group;
