-- name: time_of_latest_pass
SELECT now_unix FROM latest_pass;

-- name: copy_of_pauses_is_stale
SELECT EXISTS (SELECT 1 FROM open_pauses WHERE NOT in_cluster)
    OR EXISTS (SELECT 1 FROM objects, json_each(spec)
               WHERE role = 'pauses' AND key NOT IN (SELECT pause_id FROM open_pauses));

-- name: pauses_to_publish
-- No row if :copy has them already. `pause` also runs this on an older program's file.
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

-- name: cluster_holds_a_pause
-- Then a permission that is withdrawn must fail the pass, and not end the pause.
SELECT EXISTS (SELECT 1 FROM known_pass CROSS JOIN known_objects, json_each(spec)
               WHERE role = 'pauses' AND namespace = config ->> 'namespace'
                 AND coalesce(unixepoch(value ->> 'until') > now_unix, 1)
                 AND key NOT IN (SELECT options ->> 'id' FROM command_log WHERE command = 'resume'));
