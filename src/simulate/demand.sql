-- name: arriving_lives
-- Two pods of one name must not meet. A StatefulSet's ends when the next comes, and any other next
-- one gets a new name.
SELECT arrives_at, namespace, uid, created_at, metadata_id, spec_id, owner_kind, owner_name, is_daemon, node,
       done_seconds, ran_seconds, was_placed, name,
       owner_kind IS NOT 'StatefulSet' AND lag(life_id) OVER same_name IS NOT NULL AS name_was_used,
       iif(owner_kind = 'StatefulSet', min(ended_at, coalesce(lead(arrives_at) OVER same_name, ended_at)), ended_at)
           AS ended_at
FROM lives CROSS JOIN object_log USING (object_id)
WINDOW same_name AS (PARTITION BY namespace, name ORDER BY life_id)
ORDER BY arrives_at, node IS NULL, life_id;
