-- How long each group takes from an order to a Ready node.
--
-- Of the `instances` that were created in the period, `ordered` followed a scale-up of Plimsoll's,
-- and are timed from the group's latest one. The rest, and so all in a file of snapshots, are timed
-- from their creation. The clock stops at the first pass that saw the node ready, so a figure is
-- high by up to one interval. An instance that became ready during a gap is not `timed`.
-- `never_ready` counts those that failed, ran out of time or went first.
--
-- Parameters: :since, :until, :group, :gap_minutes. See docs/guide/audit.md#sql-reports.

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

-- The passes that were in force during the period, as far as their cluster state is still held.
CREATE TEMP TABLE span (first_run, last_run,
    CONSTRAINT "the file holds no cluster state for that period: see SELECT * FROM coverage"
    CHECK ((first_run <= last_run) IS TRUE));
INSERT INTO span
SELECT coalesce(max(run_id) FILTER (WHERE started_at <= since), min(run_id)), max(run_id)
FROM period, coverage, pass_log JOIN run_log USING (run_id)
WHERE run_id > pruned_through AND started_at < until AND since <= unixepoch(last_at);

-- How many seconds of the period had been watched when each pass began, and when it stopped holding.
CREATE TEMP TABLE clock (run_id INTEGER PRIMARY KEY, at, follows_gap, watched, watched_after);
WITH passes AS MATERIALIZED (
    SELECT run_id, started_at AS at, seconds,
           CASE WHEN :gap_minutes IS NULL THEN held_seconds
                WHEN seconds <= 60 * :gap_minutes THEN seconds
                ELSE min(seconds_if_gap, 60 * :gap_minutes) END AS held
    FROM pass_gaps WHERE NOT live_only AND run_id > (SELECT pruned_through FROM coverage))
INSERT INTO clock
SELECT run_id, at, lag(held < seconds, 1, 1) OVER in_order,
       total(within) OVER in_order - within, total(within) OVER in_order
FROM (SELECT *, max(0, min(at + held, until) - max(at, since)) AS within FROM passes, period)
WINDOW in_order AS (ORDER BY run_id);

CREATE TEMP TABLE orders (node_group, run_id, at, provision_seconds, nodes, PRIMARY KEY (node_group, run_id));
INSERT INTO orders
SELECT node_group, run_id, started_at, body ->> 'max-node-provision-time', sum(delta)
FROM decision_log JOIN run_log USING (run_id) JOIN document_log ON document_id = config_id
WHERE delta > 0 AND decision_id IN (SELECT decision_id FROM outcome_log WHERE outcome = 'done')
GROUP BY node_group, run_id;

CREATE TEMP TABLE renumbered (object_id INTEGER PRIMARY KEY, first_id);
INSERT INTO renumbered SELECT object_id, first_id FROM renumbered_objects WHERE role IN ('machine', 'node');

WITH lifetimes AS MATERIALIZED (
    SELECT coalesce((SELECT first_id FROM renumbered WHERE object_id = findings.object_id), object_id)
               AS object_id,
           finding ->> 'node_group' AS node_group, min(first_run) AS seen_run,
           min(first_run) FILTER (WHERE finding ->> 'state' = 'ready') AS ready_run,
           max(last_run IS NULL AND finding ->> 'state' IN ('creating', 'starting')) AS is_coming
    FROM findings WHERE topic = 'instance'
    GROUP BY 1),
-- The minute allows for the server's clock.
matched AS (
    SELECT lifetimes.*, created_at, orders.at AS ordered_at,
           row_number() OVER (PARTITION BY lifetimes.node_group, orders.run_id
                              ORDER BY created_at, object_id) <= orders.nodes AS is_ordered
    FROM lifetimes
    JOIN object_log USING (object_id)
    LEFT JOIN orders
      ON (orders.node_group, orders.run_id)
       = (lifetimes.node_group, (SELECT run_id FROM orders
                             WHERE node_group = lifetimes.node_group AND run_id < seen_run
                               AND at <= created_at + 60
                             ORDER BY run_id DESC))
     AND created_at <= orders.at + provision_seconds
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
