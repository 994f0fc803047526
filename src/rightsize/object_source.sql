-- name: objects_in_role
-- Most ReplicaSets are those of past rollouts, which make no pods.
SELECT kind, namespace, name, deleting_unix, metadata, spec, status FROM objects
WHERE role = :role AND NOT (kind = 'ReplicaSet' AND spec ->> 'replicas' IS 0);

-- name: latest_pass_for_sizing
SELECT started_at, (SELECT cluster_uid FROM source_log) AS cluster_uid
FROM run_log WHERE run_id = (SELECT max(run_id) FROM pass_log);

-- name: kinds_unread_for_sizing
SELECT column1 || 's' AS kinds
FROM reading_log CROSS JOIN document_log USING (document_id)
CROSS JOIN (VALUES ('HorizontalPodAutoscaler'), ('LimitRange'), ('ResourceQuota'))
WHERE run_id = (SELECT max(run_id) FROM pass_log)
  AND column1 NOT IN (SELECT atom FROM json_tree(body) WHERE atom IS NOT NULL)
UNION
-- Until the first pass after an upgrade from format 5, the stored quotas lack their amounts.
SELECT 'ResourceQuotas' FROM current_objects WHERE role IN ('cpu-limit-quota', 'scoped-quota');
