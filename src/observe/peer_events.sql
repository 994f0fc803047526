-- name: a_target_has_changed
SELECT 1
FROM node_groups AS known
CROSS JOIN staged_objects AS seen USING (api_group, kind, namespace, name)
CROSS JOIN staged_documents ON staged_id = seen.status
WHERE body ->> 'target_size' <> known.target_size
LIMIT 1;

-- name: pods_that_the_peer_leaves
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
