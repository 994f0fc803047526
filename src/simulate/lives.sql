-- name: create_lives
CREATE TEMP TABLE lives (
    life_id INTEGER PRIMARY KEY, arrives_at, object_id, metadata_id, spec_id, owner_kind, owner_name, is_daemon,
    node,         -- if it has one at the start
    done_seconds, -- for which it has run by then
    ran_seconds,  -- in all, or in its last try if it is a Job's
    ended_at,     -- NULL while it lasts
    was_placed    -- when it ended
);
CREATE TEMP TABLE life_changes (changed_at, life_id, metadata_id, spec_id);
-- The lives that wait for their next pod. A StatefulSet's has the name of the last.
CREATE TEMP TABLE displaced_lives (owner, since, life_id, evictions, by_drain, PRIMARY KEY (owner, since, life_id)) WITHOUT ROWID;
CREATE TEMP TABLE renumbered AS SELECT first_id FROM renumbered_objects;

-- name: pod_history
-- Within a pass, nodes come first, then what leaves, and then the rest.
WITH seen AS (
    SELECT :first_run AS run_id, * FROM first_objects
    UNION ALL
    SELECT run_id, object_id, metadata_id, spec_id, status_id, deleting_at FROM observation_log
    WHERE run_id BETWEEN :first_run + 1 AND :last_run AND (spec_id IS NOT NULL OR object_id NOT IN renumbered))
SELECT seen.run_id, role = 'node' AS is_node, object_id, namespace, name, created_at, metadata_id, spec_id,
       spec_id IS NULL AS is_gone, deleting_at IS NOT NULL AS is_deleting,
       (SELECT body FROM document_log WHERE document_id = status_id) AS status
FROM seen CROSS JOIN object_log USING (object_id)
WHERE role IN ('pod', 'node')
ORDER BY 1, role = 'pod', spec_id IS NOT NULL AND deleting_at IS NULL, object_id;

-- name: times_of_pass
SELECT started_at, earlier FROM pass_times WHERE run_id = :run_id;

-- name: node_ready_time
SELECT ready_at FROM node_readiness WHERE node = :node AND run_id = :run_id;

-- name: recorded_evictions
SELECT run_id, acted_at, subject FROM action_log
WHERE action = 'evict' AND run_id BETWEEN :first_run AND :last_run ORDER BY action_id;

-- name: owner_of_pod
-- Another project's kind that has a built-in name is told apart by its API group.
SELECT (body ->> '$.owner.kind') || coalesce('.' || (body ->> '$.owner.api_group'), '') AS kind,
       body ->> '$.owner.name' AS name, coalesce(body ->> 'daemon', body ->> 'mirror', 0) AS is_daemon
FROM document_log WHERE document_id = :metadata_id;

-- name: begin_life
INSERT INTO lives VALUES (NULL, :arrives_at, :object_id, :metadata_id, :spec_id, :owner_kind, :owner_name,
                          :is_daemon, :node, :done_seconds, 0, NULL, NULL);

-- name: end_life
UPDATE lives SET ended_at = :time, was_placed = :ran IS NOT NULL,
                 ran_seconds = iif(owner_kind = 'Job', 0, ran_seconds) + coalesce(:ran, 0)
WHERE life_id = :life_id;

-- name: displace_life
INSERT INTO displaced_lives VALUES (:owner, :time, :life_id, :evictions, :by_drain);

-- name: take_displaced_life
DELETE FROM displaced_lives
WHERE (owner, since, life_id) = (SELECT owner, since, life_id FROM displaced_lives
                                 WHERE owner = :owner AND since >= :since ORDER BY since, life_id)
RETURNING life_id, evictions, by_drain;

-- name: resume_life
UPDATE lives SET ended_at = NULL WHERE life_id = :life_id;

-- name: change_life
INSERT INTO life_changes VALUES (:time, :life_id, :metadata_id, :spec_id);
