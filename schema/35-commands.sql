-- Operators' commands, and the pauses that follow from them.

CREATE VIEW commands AS
-- Public: What operators did with `pause`, `resume`, `forget`, `prune` and `rewind`.
--   command_id: Counts from 1.
--   issued_at: When it was run.
--   user: The account that ran the command, and the one behind `sudo`.
--   command: One of those five, or `upgrade` for a change of the file's format.
--   node_group: The group that it names, or NULL.
--   reason: The operator's own words, or NULL.
--   options: The rest, as JSON.
--   after_run: The latest pass at the time. Every later one obeys it.
SELECT command_id, datetime(issued_at, 'unixepoch') AS issued_at, user, command, node_group, reason,
       options, after_run
FROM command_log;

CREATE VIEW standing_pauses AS
-- Every pause that the file or the cluster knows of, and that no command has ended.
WITH known (pause_id, pause, in_cluster) AS (
    SELECT options ->> 'id', options ->> 'pause', 0 FROM command_log WHERE command = 'pause'
    UNION ALL
    SELECT key, value, 1 FROM objects, json_each(spec)
    WHERE role = 'pauses' AND namespace = (SELECT config ->> 'namespace' FROM latest_inputs))
SELECT pause_id,
       pause ->> 'node_group' AS node_group,
       coalesce(pause ->> 'scale_down_only', 0) AS scale_down_only,
       pause ->> 'user' AS user,
       pause ->> 'reason' AS reason,
       unixepoch(pause ->> 'since') AS since_unix,
       unixepoch(pause ->> 'until') AS until_unix,
       max(in_cluster) AS in_cluster,
       pause
FROM known
WHERE pause_id NOT IN (SELECT options ->> 'id' FROM command_log WHERE command = 'resume')
GROUP BY pause_id;

CREATE VIEW open_pauses AS
-- The pauses that have not expired either.
SELECT * FROM standing_pauses
WHERE coalesce(until_unix > (SELECT now_unix FROM latest_inputs), 1);

CREATE VIEW derive_pauses AS
-- Topic 'pause': each pause, on each group that it holds. A paused group is not copied either.
SELECT object_id,
       json_object('node_group', scaled.node_group, 'scale_down_only', scale_down_only,
                   'facts', json_array(json_object(
                       'code', iif(scale_down_only, 'scale-down-paused', 'paused'),
                       'name', coalesce(user, 'someone'), 'node_group', held.node_group,
                       'until', until_unix, 'message', reason))) AS finding
FROM open_pauses AS held
CROSS JOIN node_groups AS scaled
WHERE coalesce(held.node_group = scaled.node_group, 1)
   OR (candidate AND held.node_group = spec ->> 'copy_of');
