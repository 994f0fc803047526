-- How long each group takes from an order to a Ready node.
--
-- Of the `instances` that were created in the period, `ordered` followed a scale-up of Plimsoll's,
-- and are timed from the group's latest one. The rest, and so all in a file of snapshots, are timed
-- from their creation. The clock stops at the first pass that saw the node ready, so a figure is
-- high by up to one interval. An instance that became ready during a gap is not `timed`.
-- `never_ready` counts those that failed, ran out of time or went first.
--
-- Parameters: :since, :until, :group, :gap_minutes. See docs/guide/audit.md.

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

-- The passes that were in force during the period, as far as their cluster state is still held.
CREATE TEMP TABLE span (first_run, last_run,
    CONSTRAINT "the file holds no cluster state for that period: see SELECT * FROM coverage"
    CHECK ((first_run <= last_run) IS TRUE));
INSERT INTO span
SELECT coalesce(max(run_id) FILTER (WHERE started_at <= since), min(run_id)), max(run_id)
FROM period, coverage, pass_log JOIN run_log USING (run_id)
WHERE run_id > pruned_through AND started_at < until AND since <= unixepoch(last_at);

CREATE TEMP TABLE waits (place INTEGER PRIMARY KEY, run_id, at, wait);
INSERT INTO waits (run_id, at, wait)
SELECT run_id, started_at, lead(started_at) OVER (ORDER BY run_id) - started_at
FROM pass_log JOIN run_log USING (run_id) ORDER BY run_id;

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

-- How many seconds of the period had been watched when each pass began, and when its stint ended.
CREATE TEMP TABLE clock (run_id INTEGER PRIMARY KEY, at, follows_gap, watched, watched_after);
INSERT INTO clock
SELECT run_id, at, lag(seconds < wait, 1, 1) OVER in_order,
       total(within) OVER in_order - within, total(within) OVER in_order
FROM (SELECT *, max(0, min(at + seconds, until) - max(at, since)) AS within FROM stints, period)
WHERE run_id > (SELECT pruned_through FROM coverage)
WINDOW in_order AS (ORDER BY run_id);

CREATE TEMP TABLE orders (node_group, run_id, at, patience, nodes, PRIMARY KEY (node_group, run_id));
INSERT INTO orders
SELECT node_group, run_id, started_at, body ->> 'max-node-provision-time', sum(delta)
FROM decision_log JOIN run_log USING (run_id) JOIN document_log ON document_id = config_id
WHERE delta > 0 AND decision_id IN (SELECT decision_id FROM outcome_log WHERE outcome = 'done')
GROUP BY node_group, run_id;

-- What a dry run saw first gets a new number from the next live pass.
CREATE TEMP TABLE renumbered (object_id INTEGER PRIMARY KEY, first_id);
INSERT INTO renumbered
SELECT max(object_id), min(object_id)
FROM (SELECT run_id, mode, lag(mode) OVER (ORDER BY run_id) AS mode_before
      FROM pass_log JOIN run_log USING (run_id)) AS pass
CROSS JOIN observation_log AS seen USING (run_id)
CROSS JOIN object_log USING (object_id)
WHERE mode = 'live' AND mode_before = 'dry-run' AND role IN ('machine', 'node')
GROUP BY seen.run_id, api_group, kind, namespace, name, uid HAVING count(*) = 2;

WITH lives AS MATERIALIZED (
    SELECT coalesce((SELECT first_id FROM renumbered WHERE object_id = findings.object_id), object_id)
               AS object_id,
           finding ->> 'node_group' AS node_group, min(first_run) AS seen_run,
           min(first_run) FILTER (WHERE finding ->> 'state' = 'ready') AS ready_run,
           max(last_run IS NULL AND finding ->> 'state' IN ('creating', 'starting')) AS is_coming
    FROM findings WHERE topic = 'instance'
    GROUP BY 1),
-- The minute allows for the server's clock.
matched AS (
    SELECT lives.*, created_at, orders.at AS ordered_at,
           row_number() OVER (PARTITION BY lives.node_group, orders.run_id
                              ORDER BY created_at, object_id) <= orders.nodes AS is_ordered
    FROM lives
    JOIN object_log USING (object_id)
    LEFT JOIN orders
      ON (orders.node_group, orders.run_id)
       = (lives.node_group, (SELECT run_id FROM orders
                             WHERE node_group = lives.node_group AND run_id < seen_run
                               AND at <= created_at + 60
                             ORDER BY run_id DESC))
     AND created_at <= orders.at + patience
    WHERE created_at >= (SELECT min(at) FROM clock)),
measured AS (
    SELECT node_group, is_ordered, ready_run, is_coming,
           iif(follows_gap, NULL, max(0, at - iif(is_ordered, ordered_at, created_at))) AS seconds
    FROM period, matched LEFT JOIN clock ON run_id = ready_run
    WHERE created_at >= since AND created_at < until AND '/' || node_group GLOB groups),
ranked AS (
    SELECT *, cume_dist() OVER (PARTITION BY node_group, seconds IS NULL ORDER BY seconds) AS share
    FROM measured)
SELECT iif(node_group GLOB :control, hex(node_group), node_group) AS node_group,
       count(*) AS instances,
       count(*) FILTER (WHERE is_ordered) AS ordered,
       count(*) FILTER (WHERE ready_run IS NULL AND NOT is_coming) AS never_ready,
       count(seconds) AS timed,
       min(seconds) FILTER (WHERE share >= 0.5) AS median_seconds,
       min(seconds) FILTER (WHERE share >= 0.9) AS p90_seconds,
       max(seconds) AS longest_seconds
FROM ranked
GROUP BY node_group
ORDER BY median_seconds DESC, node_group;

ROLLBACK;
