-- name: report_commands
-- A command is in the period by its time, or by lying between two of its runs.
-- A period that reaches the last run also has those that came after.
SELECT unixepoch(issued_at) AS issued_unix, user, command, node_group, reason,
       options ->> '$.pause.scale_down_only' AS is_scale_down_only,
       unixepoch(options ->> '$.pause.until') AS until_unix
FROM commands
WHERE unixepoch(issued_at) BETWEEN :start AND :end
   OR after_run BETWEEN :first_run AND :last_run - 1
   OR (after_run >= :last_run AND :last_run = (SELECT max(run_id) FROM run_log))
ORDER BY command_id DESC;
