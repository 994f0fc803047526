-- Changes of configuration, and gaps between passes, in order of time. `event` is one of:
--   flag, version   A run differed from the last of its `mode`, so a trial with --dry-run is no
--                   change to the live autoscaler. Durations are in seconds.
--   bounds          A group's minimum or maximum changed. Known only where cluster state is held.
--   command         An operator ran `pause`, `resume`, `forget` or `prune`.
--   gap             The wait from one pass to the next was unusually long. Where there are live
--                   passes, only those count. The time since the last is no gap.
--
-- Parameters: :since, :until, :group (of bounds and commands), :gap_minutes.
-- See docs/guide/audit.md#sql-reports.

.bail on
.headers on
.timeout 3000
-- Text with control characters is printed in hexadecimal, so that it cannot control the terminal.
.parameter set :control "'*[' || char(1, 45, 31, 127, 45, 159) || ']*'"
BEGIN;

-- The parameters, checked. The shell evaluates a bare 2026-03-02 as a subtraction, which is refused.
CREATE TEMP TABLE period (since, until, groups,
    CONSTRAINT "write :since and :until like 2026-03-02T00:00, and in that order"
    CHECK ((0 <= since AND since < until) IS TRUE),
    CONSTRAINT "no group in the file matches :group" CHECK (groups IS NOT NULL));
INSERT INTO period
SELECT unixepoch(coalesce(:since, '1970-01-01')), unixepoch(coalesce(:until, '9999-01-01')),
       iif(:group IS NULL, '*',
           (SELECT '*/' || :group FROM recorded_groups WHERE '/' || node_group GLOB '*/' || :group));

WITH changed_runs AS MATERIALIZED (
    SELECT * FROM (SELECT *, lag(config_id) OVER same_mode AS old_config_id,
                          lag(version) OVER same_mode AS old_version
                   FROM run_log WINDOW same_mode AS (PARTITION BY mode ORDER BY run_id))
    WHERE config_id <> old_config_id OR version <> old_version),
flags AS (
    SELECT started_at, mode, key,
           max(shown) FILTER (WHERE is_old) AS before, max(shown) FILTER (WHERE NOT is_old) AS after
    FROM (SELECT run_id, started_at, mode, key, document_id = old_config_id AS is_old,
                 iif(type IN ('true', 'false'), type, value) AS shown
          FROM changed_runs JOIN document_log ON document_id IN (config_id, old_config_id),
               json_each(body)
          WHERE config_id <> old_config_id)
    GROUP BY run_id, key HAVING before IS NOT after),
declared AS (
    SELECT *, lag(sizes) OVER in_order AS old_sizes, lag(object_id) OVER in_order AS old_object_id
    FROM (SELECT object_id, first_run, finding ->> 'node_group' AS node_group,
                 format('%s to %s', finding ->> 'min_size', finding ->> 'max_size') AS sizes
          FROM findings WHERE topic = 'group')
    WINDOW in_order AS (PARTITION BY node_group ORDER BY first_run)),
-- A candidate from the catalogue has the ID of the group that it may become, and is not that group.
bounds AS (
    SELECT * FROM declared
    WHERE sizes <> old_sizes AND NOT EXISTS (
        SELECT 1 FROM (SELECT object_id AS id, first_run AS run
                       UNION ALL SELECT old_object_id, first_run - 1)
        WHERE (SELECT body ->> 'candidate'
               FROM observation_log CROSS JOIN document_log ON document_id = status_id
               WHERE object_id = id AND run_id <= run ORDER BY run_id DESC))),
gaps AS MATERIALIZED (
    SELECT run_id AS run_before, mode, started_at AS before, started_at + seconds AS at,
           (SELECT run_id FROM pass_intervals WHERE run_id > pass.run_id AND live_only = pass.live_only
            ORDER BY run_id) AS run_id
    FROM pass_gaps AS pass CROSS JOIN (SELECT run_id, mode FROM run_log) USING (run_id)
    WHERE live_only = EXISTS (SELECT 1 FROM pass_intervals WHERE live_only)
      AND seconds > coalesce(60 * :gap_minutes, held_seconds)),
events (at, ended, event, mode, node_group, subject, before, after, detail) AS (
    SELECT started_at, NULL, 'flag', mode, NULL, key, before, after, NULL FROM flags
    UNION ALL
    SELECT started_at, NULL, 'version', mode, NULL, NULL, old_version, version, NULL
    FROM changed_runs WHERE version <> old_version
    UNION ALL
    SELECT started_at, NULL, 'bounds', NULL, node_group, node_group, old_sizes, sizes, NULL
    FROM bounds JOIN run_log ON run_id = first_run
    UNION ALL
    SELECT issued_at, NULL, 'command', NULL, node_group, command || coalesce(' ' || node_group, ''),
           NULL, NULL, 'by ' || user || coalesce(': ' || reason, '')
    FROM command_log
    UNION ALL
    SELECT before, at, 'gap', mode, NULL, format('%.1f minutes', (at - before) / 60.0),
           NULL, datetime(at, 'unixepoch'),
           (SELECT iif(max(run_id) IS NULL, 'no run was started',
                       format('%d failed, the last with: %s', count(*), replace(error, char(10), ' ')))
            FROM run_end_log WHERE run_id > run_before AND run_id < gaps.run_id AND status <> 'ok')
    FROM gaps)
SELECT datetime(at, 'unixepoch') AS at, event, mode,
       iif(subject GLOB :control, hex(subject), subject) AS subject,
       iif(before GLOB :control, hex(before), before) AS before,
       iif(after GLOB :control, hex(after), after) AS after,
       iif(detail GLOB :control, hex(detail), detail) AS detail
FROM events, period
WHERE (events.at >= since OR ended > since) AND events.at < until
  AND coalesce('/' || node_group GLOB groups, 1)
ORDER BY events.at, event, subject;

ROLLBACK;
