-- name: arriving_lives
-- Two pods of one name must not meet. A StatefulSet's ends when the next comes, and any other next
-- one gets a new name.
SELECT life_id, arrives_at, namespace, uid, created_at, metadata_id, spec_id, owner_kind, owner_name, is_daemon, node,
       done_seconds, ran_seconds, was_placed, name,
       owner_kind IS NOT 'StatefulSet' AND lag(life_id) OVER same_name IS NOT NULL AS name_was_used,
       iif(owner_kind = 'StatefulSet', min(ended_at, coalesce(lead(arrives_at) OVER same_name, ended_at)), ended_at)
           AS ended_at,
       iif(owner_kind = 'Job', CAST(avg(ran_seconds) FILTER (WHERE was_placed AND ended_at IS NOT NULL)
                                    OVER (PARTITION BY namespace, owner_kind, owner_name) AS INTEGER), NULL)
           AS usual_seconds
FROM lives CROSS JOIN object_log USING (object_id)
WINDOW same_name AS (PARTITION BY namespace, name ORDER BY life_id)
ORDER BY arrives_at, node IS NULL, life_id;

-- name: changes_of_lives
SELECT changed_at, life_id, change.metadata_id, change.spec_id, namespace, name
FROM life_changes AS change CROSS JOIN lives USING (life_id) CROSS JOIN object_log USING (object_id)
ORDER BY changed_at, change.rowid;
