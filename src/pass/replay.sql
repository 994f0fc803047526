-- These run on a copy that src/store/rewind.c has wound back. Its later_* tables hold the rest.

-- name: create_compared_decisions
CREATE TEMP TABLE compared_decisions (side TEXT, kind TEXT, node_group TEXT, node TEXT, delta INTEGER,
                                      reason TEXT, detail TEXT);

-- name: count_passes_to_replay
SELECT count(*) FROM later_pass_log;

-- name: next_pass_to_replay
SELECT run_id, started_at, mode = 'dry-run' AS is_dry, config_id, body AS config
FROM later_pass_log
CROSS JOIN run_log USING (run_id)
CROSS JOIN document_log ON document_id = config_id
WHERE run_id > :after ORDER BY run_id LIMIT 1;

-- name: try_flags
UPDATE run_log SET config_id = :config_id WHERE run_id = :run_id;

-- name: try_seed
UPDATE pass_log SET seed = :seed WHERE run_id = :run_id;

-- name: try_prices
REPLACE INTO current_objects (role, api_group, kind, namespace, name, object_id, created_at, metadata_id,
                              spec_id, status_id)
VALUES ('prices', 'plimsoll.io', 'PriceList', '', 'prices', 0, 0, 0, :document_id, 0);

-- name: recorded_outcome
-- Of the pass's next decision of this kind for this group. A later pass's outcome was not known yet.
SELECT outcome, coalesce(ending.reason, 'write-failed') AS reason,
       coalesce(ending.detail, 'no reply came') AS detail
FROM later_decision_log AS decision
LEFT JOIN later_outcome_log AS ending USING (run_id, decision_id)
WHERE decision.run_id = :run_id AND kind = :kind AND node_group = :node_group
ORDER BY decision.decision_id
LIMIT 1 OFFSET (SELECT count(*) FROM compared_decisions WHERE kind = :kind AND node_group = :node_group);

-- name: pass_was_cut_here
SELECT coalesce((SELECT status = 'interrupted' FROM run_end_log WHERE run_id = :run_id), 1)
   AND (SELECT count(*) FROM later_decision_log WHERE run_id = :run_id)
       <= (SELECT count(*) FROM compared_decisions);

-- name: note_replayed_decision
INSERT INTO compared_decisions VALUES ('replayed', :kind, :node_group, :node, :delta, :reason, :detail);

-- name: note_recorded_decisions
-- A dry run may stand on the plan of an earlier one.
INSERT INTO compared_decisions
SELECT 'recorded', kind, node_group, node, delta, reason, detail
FROM later_decision_log WHERE run_id = :run_id
UNION ALL
SELECT 'recorded', kind, node_group, node, delta, reason, detail
FROM decision_log WHERE run_id = (SELECT plan_run FROM runs WHERE run_id = :run_id);

-- name: count_reworded_decisions
SELECT count(*) FROM (
    SELECT 1 FROM compared_decisions GROUP BY kind, node_group, node, delta, reason
    HAVING count(*) = 2 AND min(side) <> max(side) AND min(detail) <> max(detail));

-- name: differing_decisions
SELECT :run_id AS run_id, (SELECT started_at FROM runs WHERE run_id = :run_id) AS started_at,
       iif(total(side = 'recorded') > total(side = 'replayed'), 'recorded', 'replayed') AS side,
       kind, node_group, node, delta, reason, min(detail) AS detail
FROM compared_decisions
GROUP BY kind, node_group, node, delta, reason
HAVING total(side = 'recorded') <> total(side = 'replayed')
ORDER BY 3, kind, node_group, node;
