-- name: cluster_status
-- Keys are in upstream's order. json_patch drops those that are null.
WITH counted AS (
    SELECT *, node_group <> '' AS is_group,
           strftime('%Y-%m-%dT%H:%M:%SZ', probed_at, 'unixepoch') AS probed,
           coalesce(nodes ->> 'ready', 0) AS ready,
           coalesce(nodes ->> 'notStarted', 0) AS starting,
           coalesce(nodes ->> 'suspended', 0) AS suspended,
           coalesce(nodes ->> 'beingDeleted', 0) AS deleting,
           coalesce(nodes ->> 'resourceUnready', 0) AS lacking,
           coalesce(nodes ->> 'resourceUnready', 0) + coalesce(nodes ->> 'unready', 0) AS unready
    FROM standings),
described AS MATERIALIZED (
    SELECT node_group, json_patch('{}', json_object(
        'health', json_object(
            'cloudProviderTarget', iif(is_group, target_size, NULL),
            'lastProbeTime', probed,
            'lastTransitionTime', strftime('%Y-%m-%dT%H:%M:%SZ', health_since, 'unixepoch'),
            'maxSize', iif(is_group, max_size, NULL),
            'minSize', iif(is_group, min_size, NULL),
            'nodeCounts', json_object(
                'longUnregistered', coalesce(nodes ->> 'longUnregistered', 0),
                'registered', json_object(
                    'beingDeleted', nullif(deleting, 0), 'notStarted', starting, 'ready', ready,
                    'suspended', suspended, 'total', deleting + starting + ready + suspended + unready,
                    'unready', json_object('resourceUnready', lacking, 'total', unready)),
                'unregistered', coalesce(nodes ->> 'unregistered', 0)),
            'status', health),
        'name', nullif(node_group, ''),
        'scaleDown', json_object(
            'candidates', nullif(candidates, 0),
            'lastProbeTime', probed,
            'lastTransitionTime', strftime('%Y-%m-%dT%H:%M:%SZ', scale_down_since, 'unixepoch'),
            'status', scale_down),
        'scaleUp', json_object(
            'backoffInfo', json(CASE WHEN scale_up = 'Backoff'
                                         THEN json_object('errorCode', backoff_code,
                                                          'errorMessage', substr(backoff_detail, 1, 500))
                                     WHEN is_group THEN '{}' END),
            'lastProbeTime', probed,
            'lastTransitionTime', strftime('%Y-%m-%dT%H:%M:%SZ', scale_up_since, 'unixepoch'),
            'status', scale_up))) AS status
    FROM counted ORDER BY node_group)
SELECT (SELECT config ->> 'namespace' FROM latest_pass) AS namespace,
       json_patch('{}', json_object(
           'autoscalerStatus', 'Running',
           'clusterWide', json((SELECT status FROM described WHERE node_group = '')),
           'nodeGroups', json((SELECT nullif(json_group_array(json(status)), '[]')
                               FROM described WHERE node_group <> '')),
           'time', datetime(:now, 'unixepoch') || ' +0000 UTC')) AS status;
