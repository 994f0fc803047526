-- What blocks scale-down, by workload, in node-hours and in cost.
--
-- A row with a workload counts the time for which one of its pods kept a node that was little used.
-- A node is charged to the first such pod that a pass found, so another may stand behind it. A row
-- without one is a cause that is no pod's, such as a minimum or a cooldown; a minimum, a fault and
-- disabled scale-down hold busy nodes too. `nodes` is how many were ever held, and `still_held` how
-- many at the end of the period. Gaps between passes are not counted. `cost` is that of the whole
-- nodes, at the price of each moment, and leaves out `unpriced_node_hours`.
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

-- Few verdicts are distinct, so each is parsed once.
WITH blocking_verdicts AS MATERIALIZED (
    SELECT document_id, body ->> 'node_group' AS node_group, body ->> 'workload' AS workload,
           body ->> 'reason' AS reason, replace(body ->> 'detail', char(10), ' ') AS detail
    FROM period, document_log
    WHERE document_id IN (SELECT document_id FROM finding_log WHERE topic = 'node')
      AND '/' || node_group GLOB groups
      AND body ->> 'verdict' <> 'draining'
      AND reason NOT IN ('utilization', 'starting', 'leaving', 'expects-pods', 'empty',
                         'pods-fit-elsewhere')),
holds AS MATERIALIZED (
    SELECT node_group, workload, reason, detail, object_id, finding_id,
           coalesce(ending_run > last_run, 1) AS is_held, coalesce(began.watched, 0) AS began,
           coalesce(ended.watched, (SELECT max(watched_after) FROM clock)) AS ended
    FROM span
    CROSS JOIN finding_log AS finding
    CROSS JOIN blocking_verdicts USING (document_id)
    LEFT JOIN finding_end_log USING (finding_id)
    LEFT JOIN clock AS began ON began.run_id = finding.first_run
    LEFT JOIN clock AS ended ON ended.run_id = ending_run
    WHERE topic = 'node' AND finding.first_run <= last_run
      AND coalesce(ending_run > span.first_run, 1)),
charges AS (
    SELECT workload, reason, per_second,
           max(0, min(hold.ended, price.ended) - max(hold.began, price.began)) AS seconds
    FROM holds AS hold CROSS JOIN prices AS price
    WHERE price.node_group = hold.node_group AND price.began < hold.ended
      AND price.began >= (SELECT coalesce(max(began), 0) FROM prices
                          WHERE node_group = hold.node_group AND began <= hold.began)),
costs (payer, cause, priced_seconds, cost) AS (
    SELECT workload, reason, sum(seconds), sum(seconds * per_second) FROM charges GROUP BY 1, 2),
totals AS (
    SELECT workload, reason, sum(ended - began) AS seconds, count(DISTINCT object_id) AS nodes,
           sum(is_held) AS still_held, max(finding_id), detail AS latest_detail
    FROM holds GROUP BY workload, reason)
SELECT iif(workload GLOB :control, hex(workload), workload) AS workload,
       reason,
       round(seconds / 3600, 2) AS node_hours,
       iif(priced_seconds > 0 OR priced_seconds = seconds, round(cost, 2), 'unpriced') AS cost,
       round((seconds - coalesce(priced_seconds, 0)) / 3600, 2) AS unpriced_node_hours,
       nodes, still_held,
       iif(latest_detail GLOB :control, hex(latest_detail), latest_detail) AS latest_detail
FROM totals LEFT JOIN costs ON payer IS workload AND cause = reason
ORDER BY seconds DESC, nodes DESC, workload, reason;

ROLLBACK;
