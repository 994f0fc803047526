-- name: clusterapi_staged_infrastructure_kinds
SELECT DISTINCT body ->> '$.infrastructure.api_group' AS api_group,
                body ->> '$.infrastructure.kind' AS kind,
                namespace
FROM staged_objects JOIN staged_documents ON staged_id = spec
WHERE role = 'group' AND body ->> 'max_size' > 0 AND body ->> '$.infrastructure.api_group' <> '';

-- name: clusterapi_several_clusters
-- A paused group still counts if it has a node here, or our own pause would let another Cluster grow.
SELECT group_concat(namespace || '/' || cluster, ', ') AS clusters,
       min(format('clusterapi:namespace=%s,clusterName=%s', namespace, cluster)) AS discovery
FROM (SELECT DISTINCT namespace, cluster FROM node_groups
      WHERE cluster IS NOT NULL
        AND (NOT paused OR node_group IN (SELECT node_group FROM instances WHERE node IS NOT NULL))
      ORDER BY 1, 2)
GROUP BY NULL HAVING count(*) > 1;

-- name: clusterapi_template_kinds
SELECT spec ->> '$.infrastructure.api_group' AS api_group,
       spec ->> '$.infrastructure.kind' AS kind,
       namespace, min(node_group) AS node_group
FROM node_groups
WHERE spec ->> '$.infrastructure.api_group' <> ''
GROUP BY 1, 3, 2;

-- name: clusterapi_declare_node
SELECT iif(api_group = 'machine.openshift.io',
           'annotate it with machine.openshift.io/vCPU and machine.openshift.io/memoryMb',
           'annotate it with capacity.cluster-autoscaler.kubernetes.io/cpu and '
           || 'capacity.cluster-autoscaler.kubernetes.io/memory'
           || coalesce(', or have its provider set status.capacity on '
                       || (spec ->> '$.infrastructure.kind') || ' '
                       || (spec ->> '$.infrastructure.name'), '')) AS fix
FROM node_groups WHERE node_group = :node_group;
