-- What the file covers, and figures through time.

CREATE VIEW coverage AS
-- Public: The passes whose cluster state the file still holds. It has one row.
--   first_run: The oldest such pass. Runs and decisions before it are kept, but cannot be replayed.
--   first_at: When it started.
--   last_run: The newest pass.
--   last_at: When it started.
--   pruned_through: The last run whose state was pruned, or 0.
SELECT first_run,
       (SELECT datetime(started_at, 'unixepoch') FROM run_log WHERE run_id = first_run) AS first_at,
       last_run,
       (SELECT datetime(started_at, 'unixepoch') FROM run_log WHERE run_id = last_run) AS last_at,
       pruned_through
FROM (SELECT (SELECT min(run_id) FROM pass_log WHERE run_id > pruned_through) AS first_run,
             (SELECT max(run_id) FROM pass_log) AS last_run, pruned_through
      FROM (SELECT coalesce(max(last_position), 0) AS pruned_through
            FROM seal_log WHERE is_checkpoint AND stream = 'state'));

CREATE VIEW group_sizes AS
-- Public: How large and how full each group was. A row starts whenever a figure changes.
--   node_group: The group's ID.
--   target_size: Its target, before the pass acted.
--   nodes: Its Nodes, ready or not.
--   ready: Those that were ready.
--   cpu_allocatable: What its Nodes offered, in millicores.
--   cpu_requested: What their pods requested, expendable ones aside.
--   memory_allocatable: The same for memory, in bytes.
--   memory_requested: What their pods requested of it.
--   first_run, last_run: The runs through which it held.
SELECT (SELECT body ->> '$' FROM document_log WHERE document_id = name_id) AS node_group,
       target_size, nodes, ready, cpu_allocatable, cpu_requested, memory_allocatable,
       memory_requested, run_id AS first_run, next_run - 1 AS last_run
FROM (SELECT *, lead(run_id) OVER (PARTITION BY name_id ORDER BY run_id) AS next_run FROM size_log)
WHERE nodes IS NOT NULL;
