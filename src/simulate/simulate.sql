-- name: loosen_simulated_record
-- Nothing of it has to outlive the process.
PRAGMA journal_mode = MEMORY;
PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -16384;

-- name: next_recorded_pass
SELECT run_id, started_at, config_id, seed FROM followed_passes WHERE run_id > :run_id ORDER BY run_id LIMIT 1;

-- name: recorded_pass_at
SELECT run_id, started_at, config_id, seed FROM followed_passes WHERE started_at <= :time
ORDER BY started_at DESC, run_id DESC LIMIT 1;

-- name: record_caveats
SELECT 'Preferred affinity, spread that is only preferred, and scheduler profiles are not in the record.' AS caveat
UNION ALL
SELECT format('The record has %d gap%s between passes. What changed in one is put at its middle, unless '
              || 'the object says when.', count(*), iif(count(*) = 1, '', 's'))
FROM (SELECT started_at - lag(started_at) OVER (ORDER BY run_id) AS seconds, lag(run_id) OVER (ORDER BY run_id) AS run_id
      FROM followed_passes) AS pass
WHERE seconds > 120 AND seconds > (SELECT held_seconds FROM pass_gaps WHERE run_id = pass.run_id AND NOT live_only)
HAVING count(*) > 0
UNION ALL
SELECT 'Jobs that are in the snapshot never finish, since it does not say how long they run.'
WHERE :first_run = :last_run AND EXISTS (SELECT 1 FROM lives WHERE owner_kind = 'Job')
UNION ALL
SELECT 'Pods that ask for devices through DRA are placed without them.'
WHERE EXISTS (SELECT 1 FROM document_log
              WHERE document_id IN (SELECT spec_id FROM lives) AND body ->> 'dra')
UNION ALL
SELECT 'Volumes are made and bound when and where the record has them.'
WHERE EXISTS (SELECT 1 FROM known_kinds WHERE role = 'claim')
UNION ALL
SELECT 'Nodes in no group come and go as recorded, and are not paid for.'
WHERE EXISTS (SELECT 1 FROM first_objects JOIN object_log USING (object_id)
              WHERE role = 'node' AND name NOT IN (SELECT node FROM instance_lives WHERE node IS NOT NULL))
UNION ALL
SELECT 'A pod that replaces an evicted one keeps its requests, though the webhook may have changed them.'
WHERE EXISTS (SELECT 1 FROM admission_log);

-- name: groups_that_launched
SELECT DISTINCT node_group FROM decision_log WHERE kind = 'scale-up';

-- name: salt_for_names
SELECT max(document_id) FROM document_log;
