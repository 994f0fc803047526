-- name: time_of_a_command
SELECT coalesce((SELECT iif(config ->> 'clock_is_given', now_unix, max(now_unix, :now))
                 FROM latest_pass), :now);

-- name: add_command
INSERT INTO command_log (issued_at, after_run, user, command, node_group, reason, options)
VALUES (:now, coalesce((SELECT max(run_id) FROM pass_log), 0), :user, :command, :node_group, :reason,
        :options)
RETURNING command_id;
