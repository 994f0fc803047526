-- name: add_size_if_new
INSERT INTO size_log
SELECT :run_id, :name_id, :target_size, :nodes, :ready,
       :cpu_allocatable, :cpu_requested, :memory_allocatable, :memory_requested
EXCEPT
SELECT :run_id, name_id, target_size, nodes, ready,
       cpu_allocatable, cpu_requested, memory_allocatable, memory_requested
FROM current_sizes CROSS JOIN size_log USING (run_id, name_id)
WHERE name_id = :name_id;

-- name: end_sizes_of_gone_groups
INSERT INTO size_log (run_id, name_id)
SELECT :run_id, name_id
FROM current_sizes CROSS JOIN document_log ON document_id = name_id
WHERE body ->> '$' NOT IN (SELECT node_group FROM node_groups WHERE NOT candidate);
