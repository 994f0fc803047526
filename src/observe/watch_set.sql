-- name: pod_is_known_unschedulable
SELECT (SELECT body ->> 'unschedulable' FROM document_log WHERE document_id = status_id)
FROM current_objects
WHERE (role, api_group, kind, namespace, name, uid) = ('pod', '', 'Pod', :namespace, :name, :uid);
