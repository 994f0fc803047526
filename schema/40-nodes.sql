-- Nodes, and the instances of each group: those that run, and those on their way.

-- Taints that say where a node is in its life, not what kind of node it is. A template never has
-- them. A node that bears one with `means_unready` is not ready, whatever its conditions say.
CREATE VIEW passing_taints (pattern, means_unready) AS
VALUES ('node.kubernetes.io/not-ready', 1),
       ('node.kubernetes.io/disk-pressure', 1),
       ('node.kubernetes.io/network-unavailable', 1),
       ('node.cloudprovider.kubernetes.io/uninitialized', 1),
       ('node.cluster.x-k8s.io/uninitialized', 1),
       ('startup-taint.cluster-autoscaler.kubernetes.io/*', 1),
       ('ignore-taint.cluster-autoscaler.kubernetes.io/*', 1),
       ('node.kubernetes.io/unreachable', 0),
       ('node.kubernetes.io/unschedulable', 0),
       ('node.kubernetes.io/memory-pressure', 0),
       ('node.kubernetes.io/pid-pressure', 0),
       ('node.kubernetes.io/out-of-service', 0),
       ('node.cloudprovider.kubernetes.io/shutdown', 0),
       ('node.cluster.x-k8s.io/outdated-revision', 0),
       ('cloud.google.com/impending-node-termination', 0),
       ('NodeWithImpairedVolumes', 0),
       ('ToBeDeletedByClusterAutoscaler', 0),
       ('DeletionCandidateOfClusterAutoscaler', 0),
       ('status-taint.cluster-autoscaler.kubernetes.io/*', 0)
UNION ALL SELECT value, 1 FROM latest_pass, json_each(config, '$.startup-taint')
UNION ALL SELECT value, 0 FROM latest_pass, json_each(config, '$.status-taint');

CREATE VIEW nodes AS
WITH unready_taints AS MATERIALIZED (SELECT pattern FROM passing_taints WHERE means_unready)
SELECT name AS node,
       coalesce(status ->> 'ready', 0)
           AND NOT EXISTS (SELECT 1 FROM json_each(spec, '$.taints') AS taint, unready_taints
                           WHERE taint.value ->> 'key' GLOB pattern)
           -- A GPU node is Ready minutes before its driver offers the GPUs.
           AND (status ->> 'gpu_resource' IS NOT NULL
                OR metadata ->> (SELECT format('$.labels."%s"', config ->> '$.provider.gpu_label')
                                 FROM latest_pass) IS NULL) AS ready,
       coalesce(spec ->> 'unschedulable', 0) AS cordoned,
       deleting_unix IS NOT NULL
           OR EXISTS (SELECT 1 FROM json_each(spec, '$.taints')
                      WHERE value ->> 'key' = 'ToBeDeletedByClusterAutoscaler') AS leaving,
       object_id, created_unix, metadata, spec, status
FROM objects
WHERE role = 'node';

-- A Machine belongs to the group that owns it, directly or through a MachineSet. If its owner is
-- unknown, it belongs to the group whose selector would adopt it.
CREATE VIEW group_machines AS
WITH scaled AS MATERIALIZED (SELECT * FROM node_groups),
sets AS MATERIALIZED (
    SELECT api_group, kind, namespace, name,
           iif(role = 'subgroup', metadata ->> '$.owner.kind', kind) AS scaled_kind,
           iif(role = 'subgroup', metadata ->> '$.owner.name', name) AS scaled_name
    FROM objects WHERE role IN ('group', 'subgroup')),
machines AS MATERIALIZED (
    SELECT *, metadata ->> '$.owner.kind' AS owner_kind, metadata ->> '$.owner.name' AS owner_name
    FROM objects WHERE role = 'machine')
SELECT coalesce(owner.node_group, iif(
           sets.name IS NULL AND coalesce(owner_kind, 'MachineSet') = 'MachineSet',
           (SELECT min(node_group) FROM scaled
            WHERE (api_group, namespace) = (machine.api_group, machine.namespace)
              AND spec ->> 'selector' IS NOT NULL
              AND spec ->> 'cluster' IS machine.spec ->> 'cluster'
              AND NOT EXISTS (SELECT key, value FROM json_each(scaled.spec, '$.selector')
                              EXCEPT
                              SELECT key, value FROM json_each(machine.metadata, '$.labels'))),
           NULL)) AS node_group,
       machine.object_id, machine.name, machine.created_unix, machine.deleting_unix,
       machine.api_group || '/' || machine.namespace || '/' || machine.name AS reference,
       machine.spec ->> 'provider_key' AS provider_key,
       machine.status ->> 'node' AS node_ref,
       machine.status ->> 'failure' AS failure
FROM machines AS machine
LEFT JOIN sets ON (sets.api_group, sets.kind, sets.namespace, sets.name)
                = (machine.api_group, owner_kind, machine.namespace, owner_name)
LEFT JOIN scaled AS owner ON (owner.api_group, owner.kind, owner.namespace, owner.name)
                           = (machine.api_group, scaled_kind, machine.namespace, scaled_name);

-- Topic 'instance': a row for each Machine of a group, and each node of a pool without Machines.
CREATE VIEW derive_instances AS
WITH scaled AS MATERIALIZED (SELECT * FROM node_groups),
registered AS MATERIALIZED (
    SELECT object_id, node, ready, created_unix, spec ->> 'provider_key' AS provider_key,
           metadata ->> 'machines' AS machine_references
    FROM nodes),
machines AS MATERIALIZED (
    SELECT *, provider_key IS NOT NULL AND count(*) OVER (PARTITION BY provider_key) = 1
              AS has_own_key
    FROM group_machines WHERE node_group IS NOT NULL),
named_machines AS MATERIALIZED (
    SELECT node, value AS reference FROM registered, json_each(machine_references)),
-- From the surest kind of evidence down. A provider ID that two Machines claim proves nothing.
evidence AS (
    SELECT node, machines.object_id AS machine_id, 1 AS doubt
    FROM machines JOIN registered USING (provider_key) WHERE has_own_key
    UNION ALL
    SELECT node, object_id, 2 FROM machines JOIN named_machines USING (reference)
    UNION ALL
    SELECT node, machines.object_id, 3
    FROM machines JOIN registered ON node = node_ref WHERE NOT has_own_key),
-- Each node takes its surest Machine, and each Machine the newest node that took it.
pairs AS MATERIALIZED (
    SELECT machine_id, node, ready, max(created_unix) AS registered_unix
    FROM (SELECT node, machine_id, min(doubt) FROM evidence GROUP BY node)
    JOIN registered USING (node)
    GROUP BY machine_id),
pool_keys AS MATERIALIZED (
    SELECT value AS provider_key, min(node_group) AS node_group
    FROM scaled, json_each(status, '$.provider_keys') GROUP BY value),
members AS (
    SELECT object_id, node_group, name, created_unix, deleting_unix, failure,
           node, ready, registered_unix
    FROM machines LEFT JOIN pairs ON machine_id = object_id
    UNION ALL
    SELECT object_id, node_group, NULL, created_unix, NULL, NULL, node, ready, created_unix
    FROM pool_keys JOIN registered USING (provider_key)
    WHERE node NOT IN (SELECT node FROM pairs))
SELECT member.object_id,
       json_object('node_group', node_group, 'machine', member.name, 'node', node, 'state',
           CASE WHEN member.deleting_unix IS NOT NULL THEN 'deleting'
                WHEN ready THEN 'ready'
                WHEN failure IS NOT NULL THEN iif(node IS NULL, 'failed', 'unready')
                WHEN node IS NOT NULL
                    THEN iif(now < registered_unix + startup_seconds, 'starting', 'unready')
                ELSE iif(now < created_unix + provision_seconds, 'creating', 'unregistered')
           END) AS finding
FROM members AS member
JOIN scaled USING (node_group)
JOIN (SELECT now_unix AS now FROM latest_pass);

CREATE VIEW instances AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'machine' AS machine,
       finding ->> 'node' AS node,
       finding ->> 'state' AS state,
       object_id
FROM open_findings
WHERE topic = 'instance';

-- A place in a group's target that no instance fills yet. With a target of 5 and 3 instances,
-- places 4 and 5 are vacant. Each has its own clock, so a later increase renews no earlier one.
CREATE VIEW vacancies AS
SELECT finding ->> 'node_group' AS node_group,
       finding ->> 'place' AS place,
       finding ->> 'since_unix' AS since_unix
FROM open_findings
WHERE topic = 'vacancy';

-- Topic 'vacancy'. A clock starts at our decision, or else at the pass that first sees the gap.
CREATE VIEW derive_vacancies AS
WITH RECURSIVE
filled AS MATERIALIZED (
    SELECT node_group, count(*) AS places FROM instances WHERE state <> 'deleting' GROUP BY 1),
vacant (object_id, node_group, place, last_place) AS (
    -- No cluster holds more than 5,000 nodes, so a mistyped target costs no more rows than that.
    SELECT object_id, node_group, coalesce(places, 0) + 1,
           min(target_size, coalesce(places, 0) + 5000)
    FROM node_groups LEFT JOIN filled USING (node_group)
    WHERE target_size > coalesce(places, 0)
    UNION ALL
    SELECT object_id, node_group, place + 1, last_place FROM vacant WHERE place < last_place),
known AS MATERIALIZED (SELECT * FROM vacancies),
ordered AS MATERIALIZED (
    SELECT node_group, target_before, delta, unixepoch(decided_at) AS decided_unix
    FROM decisions
    WHERE run_id = (SELECT previous_run FROM latest_pass) AND delta > 0 AND outcome = 'done')
SELECT object_id,
       json_object('node_group', vacant.node_group, 'place', place, 'since_unix',
           coalesce(since_unix, decided_unix, (SELECT now_unix FROM latest_pass))) AS finding
FROM vacant
LEFT JOIN known USING (node_group, place)
LEFT JOIN ordered ON ordered.node_group = vacant.node_group
                 AND place BETWEEN target_before + 1 AND target_before + delta;

CREATE VIEW group_sizes AS
WITH scaled AS MATERIALIZED (SELECT * FROM node_groups),
members AS (
    SELECT node_group, state FROM instances
    UNION ALL
    SELECT node_group, iif(since_unix + provision_seconds > (SELECT now_unix FROM latest_pass),
                           'creating', 'unfilled')
    FROM vacancies JOIN scaled USING (node_group)),
counts AS (
    SELECT node_group, min_size, max_size, target_size, paused,
           count(*) FILTER (WHERE state = 'ready') AS ready,
           count(*) FILTER (WHERE state = 'unready') AS unready,
           count(*) FILTER (WHERE state IN ('creating', 'starting')) AS coming,
           count(*) FILTER (WHERE state = 'unregistered') AS unregistered,
           count(*) FILTER (WHERE state = 'failed') AS failed,
           count(*) FILTER (WHERE state = 'unfilled') AS unfilled
    FROM scaled LEFT JOIN members USING (node_group)
    GROUP BY node_group)
SELECT node_group, min_size, max_size, target_size, ready, unready,
       -- A rollout's extra Machine replaces a node, and adds no room. A paused group makes none.
       iif(paused, 0, max(0, min(coming, coalesce(target_size, 0) - ready - unready))) AS upcoming,
       unregistered, failed, unfilled
FROM counts;
