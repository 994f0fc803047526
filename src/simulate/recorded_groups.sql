-- name: group_was_managed
SELECT EXISTS (SELECT 1 FROM findings CROSS JOIN followed_passes
               WHERE topic = 'group' AND object_id = :object_id
                 AND run_id BETWEEN first_run AND coalesce(last_run, 1 << 62));

-- name: remembered_template
-- In the form of a group's declared values. A simulated record starts with no memory of its own.
SELECT json_group_array(json_patch(
           json_object('field', field, 'value', finding ->> 'value', 'source', 'remembered-node',
                       'source_key', finding ->> 'source_key', 'raw_value', finding ->> 'raw_value'),
           json_object('effect', nullif(substr(finding ->> 'slot', length(field) + 2), '')))) AS declared
FROM (SELECT *, finding ->> 'field' AS field FROM findings
      WHERE topic = 'template' AND object_id = :object_id AND first_run <= :run_id AND coalesce(last_run >= :run_id, 1))
WHERE (finding ->> 'source', finding ->> 'status') = ('remembered-node', 'used');

-- name: recorded_group_ids
SELECT DISTINCT finding ->> 'node_group' AS node_group FROM findings WHERE topic = 'group';
