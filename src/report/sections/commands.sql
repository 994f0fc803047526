-- name: report_commands
-- A command is in the period by its time, or by lying between two of its runs.
-- One without --until also has those that came after its last run.
SELECT unixepoch(issued_at) AS issued_unix, user, command, node_group, reason,
       options ->> '$.pause.scale_down_only' AS is_scale_down_only,
       unixepoch(options ->> '$.pause.until') AS until_unix
FROM commands
WHERE command <> 'upgrade'
  AND (unixepoch(issued_at) BETWEEN :start AND :end
       OR after_run BETWEEN :first_run AND :last_run - 1
       OR (unixepoch(issued_at) > :end AND :is_open_ended))
ORDER BY command_id DESC;
