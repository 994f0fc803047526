-- What the planner reads. Names sort bytewise here as they do in C, which searches by them.

-- name: load_pass
SELECT now_unix, seed, map.spec ->> 'rules' AS priority_rules,
       iif(map.spec IS NULL,
           format('there is no ConfigMap cluster-autoscaler-priority-expander in %s',
                  config ->> 'namespace'),
           map.spec ->> 'problem') AS priority_problem
FROM latest_pass
LEFT JOIN objects AS map ON role = 'priorities' AND namespace = config ->> 'namespace';

-- name: load_pod_specs
SELECT DISTINCT spec_id FROM objects WHERE role IN ('pod', 'daemonset');

-- name: load_groups
WITH increases AS (
    SELECT node_group, max(decision_id) AS last_increase
    FROM outcome_log JOIN decision_log USING (decision_id)
    WHERE settled_at > (SELECT now_unix FROM latest_pass)
                       - (SELECT max(provision_seconds + startup_seconds) FROM node_groups)
      AND outcome = 'done' AND delta > 0
    GROUP BY node_group)
SELECT object_id, size.*, reason, detail, last_increase
FROM group_sizes AS size
JOIN node_groups USING (node_group)
LEFT JOIN open_faults USING (node_group)
LEFT JOIN increases USING (node_group)
ORDER BY node_group;

-- name: load_nodes
WITH members AS MATERIALIZED (SELECT node, node_group, state FROM instances)
SELECT object_id, node, node_group, metadata, spec, status,
       ready AND NOT cordoned AND NOT leaving AND state IS NOT 'deleting' AS takes_pods
FROM nodes LEFT JOIN members USING (node)
ORDER BY node;

-- name: load_templates
SELECT node_group, field, value,
       iif(source = 'live-node' AND field = 'allocatable:cpu', source_key, NULL) AS model_node
FROM template_fields
WHERE status = 'used' AND field <> 'label:kubernetes.io/hostname'
ORDER BY node_group, field GLOB 'allocatable:*', field, value;

-- name: load_bound_pods
SELECT object_id, node, name, namespace, metadata_id, spec_id, expendable
FROM pods
WHERE node IS NOT NULL
ORDER BY namespace, name;

-- name: load_pending_classes
SELECT * FROM pending_pod_classes
ORDER BY priority DESC, requests ->> 'cpu' DESC, requests ->> 'memory' DESC, first_pod;

-- name: load_daemonsets
SELECT namespace || '/' || name AS daemonset, namespace, metadata_id, spec_id
FROM objects
WHERE role = 'daemonset' AND deleting_unix IS NULL
ORDER BY coalesce(spec ->> 'priority', 0) DESC, daemonset;
