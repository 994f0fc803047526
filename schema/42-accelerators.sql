-- Accelerators: GPUs, TPUs and their like. Flags and columns call them all GPUs.

-- The groups whose nodes offer their GPUs through DRA, and not as a resource.
CREATE VIEW dra_groups AS
SELECT spec ->> 'id' AS node_group
FROM objects, json_each(spec, '$.declared') AS item
WHERE role = 'group' AND instr(spec, '"dra:') AND item.value ->> 'field' GLOB 'dra:*';

-- The one definition: a resource is an accelerator if its name matches a pattern here. One unit of
-- it is `devices` whole devices, by the least of the rows that match. That is 0 where it measures
-- devices that another resource counts.
CREATE VIEW accelerator_kinds (pattern, devices) AS
VALUES ('*/*gpu', 1), ('*/*gpu[.-]*', 1),
       ('*/*gpu*mem*', 0), ('*/*gpu*core*', 0), ('tencent.com/vcuda-*', 0),
       -- NVIDIA's domain has network cards too, so a device must be named for a model.
       ('nvidia.com/[A-Z]*', 1), ('nvidia.com/[abhlptv][0-9]*', 1), ('nvidia.com/g[bh][0-9]*', 1),
       ('nvidia.com/[gr]tx*', 1),
       ('nvidia.com/mig-1[cg].*', 1 / 7.0), ('nvidia.com/mig-2[cg].*', 2 / 7.0),
       ('nvidia.com/mig-3[cg].*', 3 / 7.0), ('nvidia.com/mig-4[cg].*', 4 / 7.0),
       ('nvidia.com/mig-7[cg].*', 1),
       ('amd.com/?px_nps?', 1), ('gpu.intel.com/i915', 1), ('gpu.intel.com/xe', 1),
       ('gpu.intel.com/millicores', 0), ('gpu.intel.com/memory.max', 0), ('gpu.intel.com/tiles', 0),
       ('aws.amazon.com/neuron', 1), ('aws.amazon.com/neuron?*', 0),
       ('google.com/tpu', 1), ('habana.ai/gaudi', 1), ('microsoft.com/directx', 1),
       ('huawei.com/Ascend*', 1), ('huawei.com/Ascend*-memory', 0), ('huawei.com/npu', 1)
UNION ALL
-- Whatever a group names as its gpu-type, if that is the name of an extended resource.
SELECT DISTINCT item.value ->> 'field' AS resource, 1
FROM objects, json_each(spec, '$.declared') AS item
WHERE role = 'group' AND instr(spec, '/gpu-count') AND item.value ->> 'source_key' GLOB '*/gpu-count'
  AND resource GLOB '?*/?*' AND resource NOT GLOB '*[^A-Za-z0-9./_-]*';

-- Each accelerator that a node has. `allocatable` is 0 while its driver offers none.
CREATE VIEW node_accelerators AS
WITH kinds AS MATERIALIZED (SELECT * FROM accelerator_kinds)
SELECT name AS node, offer.key AS resource, offer.value ->> 0 AS allocatable,
       (SELECT min(devices) FROM kinds WHERE offer.key GLOB pattern) AS devices
FROM objects, json_each(status, '$.allocatable') AS offer
WHERE role = 'node' AND instr(status, '/') AND instr(offer.key, '/') AND devices IS NOT NULL;

-- The same for the template of each group.
CREATE VIEW group_accelerators AS
WITH kinds AS MATERIALIZED (SELECT * FROM accelerator_kinds)
SELECT node_group, field AS resource, value AS capacity,
       (SELECT min(devices) FROM kinds WHERE field GLOB pattern) AS devices
FROM template_fields
WHERE instr(field, '/') AND NOT instr(field, ':') AND status = 'used' AND value > 0
  AND devices IS NOT NULL;

-- How many GPUs limits and prices count. Part of a device is a whole one: two slices of 3/7 and one
-- of 1/7 are 1, and so is a single slice.
CREATE VIEW node_gpus AS
SELECT node, max(1, CAST(total(allocatable * devices) + 0.99 AS INTEGER)) AS gpus
FROM node_accelerators WHERE allocatable GROUP BY node;

CREATE VIEW group_gpus AS
SELECT node_group, max(1, CAST(total(capacity * devices) + 0.99 AS INTEGER)) AS gpus
FROM group_accelerators GROUP BY node_group;

-- The nodes that offer no accelerator, though they would if they had one: none that says it uses DRA.
CREATE VIEW nodes_without_gpus AS
SELECT name AS node, metadata
FROM objects
WHERE role = 'node' AND name NOT IN (SELECT node FROM node_accelerators WHERE allocatable)
  AND NOT (instr(metadata, 'gpu-dra-driver') AND EXISTS (
      SELECT 1 FROM json_each(metadata, '$.labels')
      WHERE key GLOB 'cloud.google.com/gke-*gpu-dra-driver' AND value = 'true'));
