-- name: doctor_template_kinds
SELECT spec ->> '$.infrastructure.api_group' AS api_group,
       spec ->> '$.infrastructure.kind' AS kind,
       namespace, min(node_group) AS node_group
FROM node_groups
WHERE spec ->> '$.infrastructure.api_group' <> ''
GROUP BY 1, 3, 2;

-- name: doctor_groups
WITH scaled AS MATERIALIZED (
    SELECT node_group, min_size, candidate,
           CASE api_group
               WHEN 'compute.googleapis.com' THEN NULL
               WHEN 'machine.openshift.io' THEN
                   'annotate it with machine.openshift.io/vCPU and machine.openshift.io/memoryMb'
               ELSE 'annotate it with capacity.cluster-autoscaler.kubernetes.io/cpu and '
                    || 'capacity.cluster-autoscaler.kubernetes.io/memory'
                    || coalesce(', or have its provider set status.capacity on '
                                || (spec ->> '$.infrastructure.kind') || ' '
                                || (spec ->> '$.infrastructure.name'), '')
           END AS how_to_declare
    FROM node_groups),
troubles (status, subject, detail, reason, mend) AS MATERIALIZED (
    SELECT 'problem', NULL, 'found no node group', 'no-node-groups', NULL
    WHERE NOT EXISTS (SELECT 1 FROM scaled)
    UNION ALL
    -- These three pass by themselves, or are meant.
    SELECT iif(reason IN ('group-paused', 'group-deleting', 'operation-pending'), 'warning', 'problem'),
           node_group, iif(freezes, 'is not scaled: ', 'cannot scale from zero: ') || detail,
           reason, iif(reason = 'no-template', how_to_declare, NULL)
    FROM open_faults JOIN scaled USING (node_group)
    UNION ALL
    SELECT 'warning', node_group,
           'can scale from zero only while the database remembers its nodes, since it does not '
           || 'declare their CPU and memory',
           'no-template', how_to_declare
    FROM scaled JOIN declarations USING (node_group)
    WHERE NOT complete AND NOT coalesce(min_size, 0) AND NOT candidate
      AND node_group NOT IN (SELECT node_group FROM open_faults)
    UNION ALL
    SELECT 'warning', node_group,
           format('ignoring %s%s: %s', '"' || raw_value || '" in ', source_key, note),
           'invalid-template', NULL
    FROM template_fields WHERE status = 'invalid' AND NOT blocks
    UNION ALL
    SELECT 'warning', node_group, 'is backed off: ' || detail, 'backoff', NULL
    FROM backoffs WHERE failed_unix + seconds > (SELECT now_unix FROM latest_pass)
    UNION ALL
    SELECT 'warning', node_group,
           format('%s paused %s: %s', coalesce(user, 'someone'),
                  iif(scale_down_only, 'scale-down', 'scaling'), reason),
           'paused', NULL
    FROM open_pauses)
SELECT * FROM (SELECT * FROM troubles ORDER BY subject, status, detail)
UNION ALL
SELECT 'ok', NULL, format('%d of %d can scale, and nothing is amiss with %s', count(*),
                          (SELECT count(*) FROM scaled), iif(count(*) = 1, 'it', 'them')), NULL, NULL
FROM scaled WHERE NOT EXISTS (SELECT 1 FROM troubles WHERE subject = node_group)
GROUP BY NULL;

-- name: doctor_nodes
-- A remark for each group and sort of mismatch, with a few examples.
WITH machines AS MATERIALIZED (SELECT * FROM group_machines),
members AS MATERIALIZED (SELECT * FROM instances),
registered AS MATERIALIZED (
    SELECT CAST(node AS TEXT) AS node, leaving, spec ->> 'provider_key' AS provider_key,
           (SELECT min(value) FROM json_each(metadata, '$.machines') WHERE key <> 'gce') AS reference
    FROM nodes),
sorts (sort, status, what, mend) AS (VALUES
    ('lost', 'problem', 'Machines whose nodes are not in this cluster',
     'check that the kubeconfig leads to the cluster that they serve; if it does, delete those Machines'),
    ('disowned', 'problem', 'Machines whose nodes have another provider ID, and so are never removed',
     'make the kubelet''s --provider-id, or the cloud controller''s, agree with the Machine''s'),
    ('late', 'problem', 'instances that have no node in time, which live passes will remove',
     'find out why they do not join, or raise --max-node-provision-time'),
    ('failed', 'warning', 'instances that could not be created, which live passes will remove',
     'mend what the provider reports'),
    ('orphaned', 'problem', 'nodes that name a Machine that was not found',
     'check --cloud-config and the namespace of --node-group-auto-discovery; delete a node whose Machine is gone'),
    ('unmanaged', 'warning', 'nodes that match no Machine, and so are never removed',
     'nothing, if they were set up by hand; otherwise give them the provider IDs of their Machines'),
    ('half-drained', 'warning', 'nodes that another autoscaler has tainted for deletion, which passes leave alone',
     'once it has stopped: kubectl taint node NAME ToBeDeletedByClusterAutoscaler- && kubectl uncordon NAME'),
    ('shunned', 'warning', 'nodes that another autoscaler has tainted as unneeded, which passes do not undo',
     'once it has stopped: kubectl taint node NAME DeletionCandidateOfClusterAutoscaler-')),
cases (node_group, sort, example) AS (
    SELECT members.node_group,
           CASE WHEN state = 'failed' THEN 'failed' WHEN NOT had_node THEN 'late'
                WHEN registered.node IS NULL THEN 'lost' ELSE 'disowned' END,
           machine || coalesce(' (' || coalesce(
               node_ref || coalesce(' has ' || registered.provider_key || ', not ' || machines.provider_key, ''),
               members.failure) || ')', '')
    FROM members
    JOIN machines USING (object_id)
    LEFT JOIN registered ON registered.node = node_ref
    -- A standby instance is meant to have no node.
    WHERE members.node IS NULL AND NOT ambiguous AND state <> 'deleting' AND power IS NOT 'standby'
      AND (had_node OR state IN ('unregistered', 'failed'))
    UNION ALL
    SELECT NULL, iif(reference IS NULL, 'unmanaged', 'orphaned'),
           node || coalesce(' (' || substr(reference, instr(reference, '/') + 1) || ')', '')
    FROM registered
    WHERE NOT leaving
      AND node NOT IN (SELECT node FROM members WHERE node IS NOT NULL
                       UNION SELECT node_ref FROM machines WHERE node_ref IS NOT NULL)
      AND coalesce(provider_key NOT IN (SELECT provider_key FROM machines WHERE provider_key IS NOT NULL), 1)
      AND coalesce(reference NOT IN (SELECT reference FROM machines), 1)
      -- On GCE only the instances of groups are read, so any other node would be named here.
      AND (SELECT config ->> 'cloud-provider' FROM latest_pass) <> 'gce'
    UNION ALL
    SELECT NULL, iif(spec ->> 'hard_tainted', 'half-drained', 'shunned'), CAST(node AS TEXT)
    FROM nodes
    WHERE (spec ->> 'hard_tainted' AND metadata ->> 'drain' IS NULL
           OR spec ->> 'soft_tainted' AND metadata ->> 'candidate' IS NULL)
      AND node NOT IN (SELECT node FROM members WHERE state = 'deleting' AND node IS NOT NULL)),
troubles AS MATERIALIZED (
    SELECT status, node_group AS subject,
           format('%s: %s%s', what, group_concat(example, ', ') FILTER (WHERE place <= 5),
                  iif(count(*) > 5, format(' and %d more', count(*) - 5), '')) AS detail,
           NULL AS reason, mend
    FROM (SELECT *, row_number() OVER (PARTITION BY node_group, sort ORDER BY example) AS place FROM cases)
    JOIN sorts USING (sort)
    GROUP BY node_group, sort)
SELECT * FROM troubles
UNION ALL
SELECT 'ok', NULL, format('%d of %d are in a group, and nodes and instances match',
                          (SELECT count(node) FROM members), (SELECT count(*) FROM registered)), NULL, NULL
WHERE NOT EXISTS (SELECT 1 FROM troubles);

-- name: doctor_waits
SELECT 'warning' AS status, node_group AS subject,
       format('timed out at %s UTC, waiting for %s%s%s', deadline, awaited,
              ' (' || example || iif(waits > 1, format(' and %d more', waits - 1), '') || ')',
              ': ' || detail) AS detail,
       NULL AS reason, remedy AS mend
FROM timeouts ORDER BY node_group, wait;
