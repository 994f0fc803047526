-- Changes of configuration, and gaps between passes, in order of time. `event` is one of:
--   flag, version   A run differed from the last of its `mode`, so a trial with --dry-run is no
--                   change to the live autoscaler. Durations are in seconds.
--   bounds          A group's minimum or maximum changed. Known only where cluster state is held.
--   command         An operator ran `pause`, `resume`, `forget` or `prune`.
--   gap             No pass read the cluster for over 5 minutes and over 3 usual intervals. Where
--                   there are live passes, only those count. The time since the last is no gap.
--
-- Parameters: :since, :until, :group (of bounds and commands), :gap_minutes. See docs/reports.md.

.bail on
.headers on
.timeout 3000
-- Text that matches this is printed in hexadecimal, so that it cannot drive a terminal.
.parameter set :control "'*[' || char(1, 45, 31, 127, 45, 159) || ']*'"
BEGIN;

-- What was asked for. A bare 2026-03-02 reaches us as a subtraction, and is refused.
CREATE TEMP TABLE period (since, until, groups,
    CONSTRAINT "write :since and :until like 2026-03-02T00:00, and in that order"
    CHECK ((0 <= since AND since < until) IS TRUE),
    CONSTRAINT "no group in the file matches :group" CHECK (groups IS NOT NULL));
INSERT INTO period
SELECT unixepoch(coalesce(:since, '1970-01-01')), unixepoch(coalesce(:until, '9999-01-01')),
       iif(:group IS NULL, '*', (
           SELECT '*/' || :group
           FROM (SELECT finding ->> 'node_group' AS node_group FROM findings WHERE topic = 'group'
                 UNION ALL SELECT node_group FROM decisions)
           WHERE '/' || node_group GLOB '*/' || :group));

WITH successions AS MATERIALIZED (
    SELECT * FROM (SELECT *, lag(config_id) OVER same_mode AS old_config_id,
                          lag(version) OVER same_mode AS old_version
                   FROM run_log WINDOW same_mode AS (PARTITION BY mode ORDER BY run_id))
    WHERE config_id <> old_config_id OR version <> old_version),
flags AS (
    SELECT started_at, mode, key,
           max(shown) FILTER (WHERE is_old) AS before, max(shown) FILTER (WHERE NOT is_old) AS after
    FROM (SELECT run_id, started_at, mode, key, document_id = old_config_id AS is_old,
                 iif(type IN ('true', 'false'), type, value) AS shown
          FROM successions JOIN document_log ON document_id IN (config_id, old_config_id),
               json_each(body)
          WHERE config_id <> old_config_id)
    GROUP BY run_id, key HAVING before IS NOT after),
bounds AS (
    SELECT first_run, node_group, sizes,
           lag(sizes) OVER (PARTITION BY node_group ORDER BY first_run) AS old_sizes
    FROM (SELECT first_run, finding ->> 'node_group' AS node_group,
                 format('%s to %s', finding ->> 'min_size', finding ->> 'max_size') AS sizes
          FROM findings WHERE topic = 'group')),
steps AS MATERIALIZED (
    SELECT run_id, mode, started_at AS at, lag(started_at) OVER (ORDER BY run_id) AS before,
           lag(run_id) OVER (ORDER BY run_id) AS run_before
    FROM pass_log JOIN run_log USING (run_id)
    WHERE mode = (SELECT max(mode) FROM pass_log JOIN run_log USING (run_id))),
gaps AS (
    SELECT * FROM steps
    WHERE at - before > (SELECT coalesce(60 * :gap_minutes, max(300, 3 * (
        SELECT at - before FROM steps WHERE before IS NOT NULL
        ORDER BY 1 LIMIT 1 OFFSET (SELECT count(*) / 2 - 1 FROM steps)))))),
events (at, ended, event, mode, node_group, subject, before, after, detail) AS (
    SELECT started_at, NULL, 'flag', mode, NULL, key, before, after, NULL FROM flags
    UNION ALL
    SELECT started_at, NULL, 'version', mode, NULL, NULL, old_version, version, NULL
    FROM successions WHERE version <> old_version
    UNION ALL
    SELECT started_at, NULL, 'bounds', NULL, node_group, node_group, old_sizes, sizes, NULL
    FROM bounds JOIN run_log ON run_id = first_run WHERE sizes <> old_sizes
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
