-- Pods, and what became of those that wait for a node.

-- Pods that have finished are not stored: they take no room, and never move.
CREATE VIEW pods AS
SELECT namespace || '/' || name AS pod,
       status ->> 'node' AS node,
       coalesce(spec ->> 'priority', 0) AS priority,
       coalesce(spec ->> 'priority' < (SELECT config ->> 'expendable-pods-priority-cutoff'
                                       FROM latest_pass), 0) AS expendable,
       object_id, namespace, name, uid, created_unix, deleting_unix,
       metadata_id, spec_id, metadata, spec, status
FROM objects
WHERE role = 'pod';

-- `ignored` is the reason why the pod should not get a node; it is NULL if it should.
CREATE VIEW pending_pods AS
SELECT pod,
       CASE WHEN status ->> 'gated' THEN 'scheduling-gated'
            WHEN status ->> 'unschedulable' IS NULL THEN 'not-marked-unschedulable'
            WHEN metadata ->> 'daemon' THEN 'daemon-pod'
            WHEN expendable THEN 'expendable'
       END AS ignored,
       object_id, namespace, name, priority, created_unix, metadata_id, spec_id, spec, status
FROM pods
WHERE node IS NULL AND deleting_unix IS NULL;

-- Waiting pods that the scheduler cannot tell apart. The planner works on these, not on pods.
CREATE VIEW pending_pod_classes AS
SELECT min(pod) AS first_pod,
       count(*) AS pods,
       priority,
       spec ->> 'requests' AS requests,
       ignored,
       json_group_array(object_id) AS object_ids,
       namespace, metadata_id, spec_id
FROM (SELECT * FROM pending_pods ORDER BY created_unix, pod)
GROUP BY namespace, metadata_id, spec_id, ignored;

CREATE VIEW pod_verdicts AS
SELECT namespace || '/' || name AS pod,
       finding ->> 'verdict' AS verdict,
       cause.value ->> 'node_group' AS node_group,
       cause.value ->> 'reason' AS reason,
       cause.value ->> 'detail' AS detail,
       first_run,
       last_run
FROM findings
JOIN object_log USING (object_id), json_each(finding, '$.causes') AS cause
WHERE topic = 'pod';
