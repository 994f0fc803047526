-- name: a_group_may_have_changed
-- A new Node may be all that shows of a group that the flags leave out.
SELECT 1
FROM objects AS known
CROSS JOIN staged_objects AS seen USING (api_group, kind, namespace, name)
CROSS JOIN staged_documents ON staged_id = seen.status
WHERE known.role = 'group' AND body ->> 'target_size' <> known.status ->> 'target_size'
UNION ALL
SELECT 1
FROM latest_pass CROSS JOIN staged_objects AS seen
WHERE (api_group, kind, role) = ('', 'Node', 'node')
  AND NOT EXISTS (SELECT 1 FROM current_objects
                  WHERE (role, api_group, kind, namespace, name) = ('node', '', 'Node', '', seen.name))
LIMIT 1;

-- name: pods_that_the_peer_ignores
-- One for each of a few groups that the last pass would have grown, until the peer has said why it
-- does not. They are asked about together, since an Event that is not read again counts as gone.
WITH wanted AS MATERIALIZED (
    SELECT finding ->> 'node_group' AS node_group, finding ->> 'refusal' AS refusal
    FROM open_findings WHERE topic = 'dry-intent' AND finding ->> 'kind' = 'scale-up')
SELECT namespace, name, min(object_id)
FROM (SELECT 1 FROM wanted WHERE refusal IS NULL LIMIT 1)
CROSS JOIN open_findings
CROSS JOIN object_log USING (object_id)
WHERE topic = 'pod' AND finding ->> 'verdict' = 'scale-up'
GROUP BY finding ->> '$.causes[0].node_group'
LIMIT 5;
