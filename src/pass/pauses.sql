-- What `pause` and `resume` run must also work on an older program's file: see store/format.h.

-- name: namespace_of_last_run
-- Live runs come first, since a dry run may have been given another.
SELECT body ->> 'namespace' AS namespace FROM document_log
WHERE document_id = coalesce((SELECT config_id FROM run_log WHERE mode = 'live' ORDER BY run_id DESC),
                             (SELECT config_id FROM run_log ORDER BY run_id DESC));

-- name: groups_in_any_format
SELECT node_group FROM node_groups
UNION SELECT node_group FROM decision_log
UNION SELECT node_group FROM standing_pauses WHERE node_group IS NOT NULL
ORDER BY 1;

-- name: time_of_last_live_run
SELECT started_at FROM run_log WHERE mode = 'live' ORDER BY run_id DESC LIMIT 1;

-- name: has_live_pass
SELECT 1 FROM pass_log JOIN run_log USING (run_id) WHERE mode = 'live' ORDER BY run_id DESC LIMIT 1;

-- name: has_a_pause
SELECT EXISTS (SELECT 1 FROM standing_pauses);

-- name: last_run_is_live
SELECT mode = 'live' FROM run_log ORDER BY run_id DESC LIMIT 1;

-- name: time_of_latest_pass
SELECT now_unix FROM latest_pass;

-- name: is_shut_out
SELECT count(*) FROM lease_sighting;

-- name: copy_of_pauses_is_stale
SELECT EXISTS (SELECT 1 FROM open_pauses WHERE NOT in_cluster)
    OR EXISTS (SELECT 1 FROM objects, json_each(spec)
               WHERE role = 'pauses' AND key NOT IN (SELECT pause_id FROM open_pauses));

-- name: pauses_to_publish
-- No row if :copy has them already.
WITH wanted (id, pause) AS (
    SELECT * FROM (SELECT options ->> 'id' AS id, options ->> 'pause' AS pause
                   FROM command_log WHERE command = 'pause'
                   UNION ALL
                   SELECT key, value FROM json_each(:copy))
    WHERE id NOT IN (SELECT options ->> 'id' FROM command_log WHERE command = 'resume')
      AND coalesce(unixepoch(pause ->> 'until') > :now, 1)
    GROUP BY id)
SELECT (SELECT json_group_object(id, json(pause)) FROM wanted) AS pauses
WHERE EXISTS (SELECT id FROM wanted EXCEPT SELECT key FROM json_each(:copy))
   OR EXISTS (SELECT key FROM json_each(:copy) EXCEPT SELECT id FROM wanted);

-- name: pauses_to_end
SELECT * FROM (SELECT pause_id, node_group FROM open_pauses
               UNION
               SELECT key, value ->> 'node_group' FROM json_each(:copy)
               WHERE key NOT IN (SELECT options ->> 'id' FROM command_log WHERE command = 'resume'))
WHERE :node_group IS NULL OR node_group = :node_group;

-- name: cluster_holds_a_pause
-- Then a permission that is withdrawn must fail the pass, and not end the pause.
SELECT EXISTS (SELECT 1 FROM known_pass CROSS JOIN known_objects, json_each(spec)
               WHERE role = 'pauses' AND namespace = config ->> 'namespace'
                 AND coalesce(unixepoch(value ->> 'until') > now_unix, 1)
                 AND key NOT IN (SELECT options ->> 'id' FROM command_log WHERE command = 'resume'));
