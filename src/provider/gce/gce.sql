-- These run while a pass is staging, so they read known_objects and known_pass.

-- name: gce_stored_groups
SELECT namespace, name, uid, spec ->> 'machine_spec' AS template FROM known_objects
WHERE (role, api_group) = ('group', 'compute.googleapis.com');

-- name: gce_stored_own_groups
-- Candidates too, since the pass before may have created one.
SELECT namespace, name, spec ->> 'max_size' AS max_size FROM known_objects
WHERE (role, api_group) = ('group', 'compute.googleapis.com') AND spec ->> 'ours';

-- name: gce_stored_group
SELECT role, kind, name, uid, deleting_unix, metadata, spec, status FROM known_objects
WHERE role IN ('group', 'machine') AND api_group = 'compute.googleapis.com'
  AND kind IN ('InstanceGroupManager', 'ManagedInstance') AND namespace = :namespace
  AND iif(role = 'group', name, metadata ->> '$.owner.name') = :name;

-- name: gce_stored_facts
SELECT spec FROM known_objects
WHERE role IN ('instance-template', 'machine-type')
  AND (api_group, kind, namespace, name) = ('compute.googleapis.com', :kind, '', :path);

-- name: gce_last_pass_time
SELECT now_unix FROM known_pass;

-- name: gce_writes_in_doubt
-- The decisions that have no outcome, and whose write may have been sent.
SELECT decision.uid, namespace, name, delta,
       delta + coalesce((SELECT target_size FROM action_log
                         WHERE decision_id = decision.decision_id AND action = 'remove'
                         ORDER BY action_id DESC), target_before) AS size_after,
       (SELECT now_unix - (config ->> 'max-node-provision-time') FROM latest_pass)
           >= (SELECT started_at FROM run_log WHERE run_id = decision.run_id) AS is_overdue
FROM open_decisions
CROSS JOIN decision_log AS decision USING (decision_id)
CROSS JOIN object_log ON object_id = group_id
WHERE api_group = 'compute.googleapis.com'
  AND EXISTS (SELECT 1 FROM action_log WHERE decision_id = decision.decision_id AND action = 'send');

-- name: gce_keep_deletion_times
-- Google does not say when an instance's deletion began, so keep the time when it was first seen.
UPDATE staged_objects AS seen
SET deleting_at = coalesce((SELECT deleting_unix FROM known_objects
                            WHERE (role, api_group, kind, namespace, name)
                                = (seen.role, seen.api_group, seen.kind, seen.namespace, seen.name)),
                           deleting_at)
WHERE (api_group, kind) = ('compute.googleapis.com', 'ManagedInstance') AND deleting_at IS NOT NULL;

-- name: gce_date_ordered_instances
-- Nor does it say when one was created. For one that the pass before ordered, the record does.
UPDATE staged_objects AS seen
SET created_at = (SELECT min(acted_at)
                  FROM decision_log CROSS JOIN action_log USING (decision_id)
                  WHERE decision_log.run_id = (SELECT run_id FROM known_pass)
                    AND delta > 0 AND action = 'send'
                    AND instr(' ' || subject || ' ', ' ' || seen.name || ' '))
WHERE (api_group, kind) = ('compute.googleapis.com', 'ManagedInstance')
  AND NOT EXISTS (SELECT 1 FROM known_objects
                  WHERE (role, api_group, kind, namespace, name)
                      = (seen.role, seen.api_group, seen.kind, seen.namespace, seen.name));

-- name: gce_staged_nodes
-- `instance` is compute.googleapis.com/PROJECT/ZONE/NAME.
SELECT body ->> '$.machines.gce' AS instance
FROM staged_objects CROSS JOIN staged_documents ON staged_id = metadata
WHERE (api_group, kind) = ('', 'Node') AND instance IS NOT NULL
ORDER BY 1;

-- name: gce_warnings
-- Unlike the rest, this runs once the pass has been merged.
SELECT 'no running instance of any group is a node of this cluster, so those that Plimsoll did not '
       || 'see start are kept; check the kubeconfig' AS warning
WHERE EXISTS (SELECT 1 FROM objects AS machine CROSS JOIN instances USING (object_id)
              WHERE (role, api_group) = ('machine', 'compute.googleapis.com') AND had_node
                AND machine.status ->> 'power' = 'running');
