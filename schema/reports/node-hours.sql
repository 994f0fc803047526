-- Node-hours, idle share and cost, by group.
--
-- `hours` is how long the group was watched: gaps between passes are not counted. A node counts from
-- when it registers, ready or not. Idle is what no pod requested of the nodes' allocatable, weighted
-- by time; it says nothing of what pods really used. `cost` is at the price of each moment, and
-- leaves out `unpriced_node_hours`. `idle_cost` is the part of it that was idle in all of CPU,
-- memory and GPUs.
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

-- Each price, from and to the watched second at which it held.
CREATE TEMP TABLE prices (node_group, began, ended, per_second, PRIMARY KEY (node_group, began));
INSERT INTO prices
SELECT node_group, coalesce(began.watched, 0) AS since,
       coalesce(ended.watched, (SELECT max(watched_after) FROM clock)) AS until, hourly_price / 3600.0
FROM span, group_prices AS price
LEFT JOIN clock AS began ON began.run_id = price.first_run
LEFT JOIN clock AS ended ON ended.run_id = price.last_run + 1
WHERE hourly_price IS NOT NULL AND coalesce(price.last_run >= span.first_run, 1) AND since < until;

-- The share of each group's GPUs that pods requested. A row of group_sizes starts when it changes.
CREATE TEMP TABLE gpu_use (node_group, first_run, last_run, share, PRIMARY KEY (node_group, first_run));
INSERT INTO gpu_use
SELECT finding ->> 'node_group', first_run, last_run, finding ->> 'share'
FROM findings WHERE topic = 'gpu-use';

WITH sizes AS MATERIALIZED (
    SELECT size.*, coalesce(began.watched, 0) AS began,
           (SELECT iif(last_run < size.first_run, 0, share) FROM gpu_use
            WHERE node_group = size.node_group AND first_run <= size.first_run
            ORDER BY first_run DESC) AS gpu_share,
           coalesce(ended.watched, (SELECT max(watched_after) FROM clock)) AS ended
    FROM period, span, group_sizes AS size
    LEFT JOIN clock AS began ON began.run_id = size.first_run
    LEFT JOIN clock AS ended ON ended.run_id = size.last_run + 1
    WHERE size.first_run <= span.last_run AND coalesce(size.last_run >= span.first_run, 1)
      AND '/' || node_group GLOB groups),
charges AS (
    SELECT size.node_group, per_second,
           nodes * max(0, min(size.ended, price.ended) - max(size.began, price.began)) AS node_seconds,
           1 - min(1, max(coalesce(1.0 * cpu_requested / cpu_allocatable, 0),
                          coalesce(1.0 * memory_requested / memory_allocatable, 0),
                          coalesce(gpu_share, 0))) AS idle_share
    FROM sizes AS size CROSS JOIN prices AS price
    WHERE price.node_group = size.node_group AND price.began < size.ended
      AND price.began >= (SELECT coalesce(max(began), 0) FROM prices
                          WHERE node_group = size.node_group AND began <= size.began)),
costs AS (
    SELECT node_group, sum(node_seconds) AS priced_seconds, sum(node_seconds * per_second) AS cost,
           sum(node_seconds * per_second * idle_share) AS idle_cost
    FROM charges GROUP BY node_group),
totals AS (
    SELECT node_group, sum(seconds) AS seconds, sum(nodes * seconds) AS node_seconds,
           max(nodes) AS most_nodes,
           sum((cpu_allocatable - cpu_requested) * seconds) / 1000 AS idle_core_seconds,
           sum(cpu_requested * seconds) / sum(cpu_allocatable * seconds) AS cpu_share,
           sum(memory_requested * seconds) / sum(memory_allocatable * seconds) AS memory_share
    FROM (SELECT *, ended - began AS seconds FROM sizes)
    GROUP BY node_group)
SELECT iif(node_group GLOB :control, hex(node_group), node_group) AS node_group,
       round(seconds / 3600, 2) AS hours,
       round(node_seconds / 3600, 2) AS node_hours,
       round(node_seconds / seconds, 1) AS mean_nodes,
       most_nodes,
       round(idle_core_seconds / 3600, 1) AS idle_core_hours,
       round(100 - 100 * cpu_share, 1) AS cpu_idle_percent,
       round(100 - 100 * memory_share, 1) AS memory_idle_percent,
       iif(is_priced, round(cost, 2), 'unpriced') AS cost,
       iif(is_priced, round(idle_cost, 2), 'unpriced') AS idle_cost,
       round((node_seconds - coalesce(priced_seconds, 0)) / 3600, 2) AS unpriced_node_hours
FROM (SELECT *, priced_seconds > 0 OR priced_seconds = node_seconds AS is_priced
      FROM totals LEFT JOIN costs USING (node_group))
ORDER BY node_hours DESC, node_group;

ROLLBACK;
