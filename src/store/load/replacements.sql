-- name: load_replacements
-- A finding about one pod applies to every pod of its shape.
SELECT pod.namespace, metadata_id, spec_id, finding ->> 'cpu' AS cpu, finding ->> 'memory' AS memory
FROM open_findings
CROSS JOIN object_log USING (object_id)
CROSS JOIN current_objects AS pod USING (role, api_group, kind, namespace, name)
WHERE topic = 'replacement'
ORDER BY object_log.object_id;
