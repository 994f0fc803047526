-- Changes of configuration, and gaps between passes, in order of time. `event` is one of:
--   flag, version   A run differed from the last of its `mode`, so a trial with --dry-run is no
--                   change to the live autoscaler. Durations are in seconds.
--   bounds          A group's minimum or maximum changed. Known only where cluster state is held.
--   command         An operator ran `pause`, `resume`, `forget` or `prune`.
--   gap             The wait from one pass to the next was unusually long. Where there are live
--                   passes, only those count. The time since the last is no gap.
--
-- Parameters: :since, :until, :group (of bounds and commands), :gap_minutes. See docs/guide/audit.md.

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

CREATE TEMP TABLE waits (place INTEGER PRIMARY KEY, run_id, at, wait);
INSERT INTO waits (run_id, at, wait)
SELECT run_id, started_at, lead(started_at) OVER (ORDER BY run_id) - started_at
FROM pass_log JOIN run_log USING (run_id)
WHERE mode = (SELECT max(mode) FROM pass_log JOIN run_log USING (run_id)) ORDER BY run_id;

-- The seconds for which each pass stands: fewer than its wait, if that is a gap. docs/guide/audit.md has
-- the rule, which src/report/period.c follows too.
CREATE TEMP TABLE stints AS
SELECT *, iif(wait <= coalesce(60 * :gap_minutes, 120), wait, (
    SELECT iif(pass.wait <= coalesce(60 * :gap_minutes, min(3 * usual, 7200), 7200), pass.wait,
               min(coalesce(usual, 60), coalesce(60 * :gap_minutes, 7200)))
    FROM (SELECT nullif(max(median), 0) AS usual
          FROM (SELECT (SELECT json_group_array(wait) ->> ((count(*) - 1) / 2)
                        FROM (SELECT wait FROM waits WHERE place BETWEEN first AND first + 4
                                                       AND wait <= 7200 ORDER BY wait)) AS median
                FROM (SELECT pass.place - 5 AS first UNION ALL SELECT pass.place + 1))))) AS seconds
FROM waits AS pass;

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
gaps AS (
    SELECT run_id AS run_before, mode, at AS before, at + wait AS at,
           (SELECT run_id FROM waits WHERE place = stints.place + 1) AS run_id
    FROM stints JOIN run_log USING (run_id) WHERE seconds < wait),
events (at, ended, event, mode, node_group, subject, before, after, detail) AS (
    SELECT started_at, NULL, 'flag', mode, NULL, key, before, after, NULL FROM flags
    UNION ALL
    SELECT started_at, NULL, 'version', mode, NULL, NULL, old_version, version, NULL
    FROM successions WHERE version <> old_version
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
