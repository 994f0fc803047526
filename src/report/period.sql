-- name: period_runs
SELECT min(run_id) AS first_run, max(run_id) AS last_run,
       min(started_at) AS first_unix, max(started_at) AS last_unix
FROM run_log WHERE started_at BETWEEN :since AND :until;

-- name: period_passes
-- With the one before, which may still hold when the period starts.
SELECT run_id, started_at, started_at + held_seconds AS held_until
FROM pass_gaps
WHERE NOT live_only
  AND run_id BETWEEN coalesce((SELECT max(run_id) FROM pass_log WHERE run_id < :first_run), 0) AND :last_run
ORDER BY run_id;

-- name: period_surroundings
SELECT :first_run > (SELECT min(run_id) FROM run_log) AS has_earlier,
       :last_run < (SELECT max(run_id) FROM run_log) AS has_later;

-- name: period_create_tables
-- A running total of the time that the unpruned passes stand for.
CREATE TEMP TABLE period_clock (
    run_id          INTEGER PRIMARY KEY,
    seconds_before  INTEGER NOT NULL,
    seconds_through INTEGER NOT NULL
);

-- Each finding that held in those passes, cut to them, with the seconds for which it held.
CREATE TEMP VIEW period_findings AS
SELECT *, (SELECT seconds_through FROM period_clock WHERE run_id <= last_run
           ORDER BY run_id DESC LIMIT 1)
          - (SELECT seconds_before FROM period_clock WHERE run_id = first_run) AS seconds
FROM (SELECT topic, object_id, document_id,
             max(first_run, (SELECT min(run_id) FROM period_clock)) AS first_run,
             min(coalesce(ending_run - 1, 1 << 62),
                 (SELECT max(run_id) FROM period_clock)) AS last_run
      FROM finding_log LEFT JOIN finding_end_log USING (finding_id))
WHERE first_run <= last_run;

-- name: period_add_pass
INSERT INTO period_clock VALUES (:run_id, :seconds_before, :seconds_through);
