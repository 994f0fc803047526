-- Node-hours and idle share, by group.
--
-- `hours` is how long the group was watched: gaps between passes are not counted. A node counts from
-- when it registers, ready or not. Idle is what no pod requested of the nodes' allocatable, weighted
-- by time; it says nothing of what pods really used. Where no time has passed, as in a file of one
-- snapshot, the mean and the shares are those of that moment.
--
-- Parameters: :since, :until, :group, :gap_minutes. See docs/reports.md.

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

-- `watched` is how many seconds of the period had been watched before each pass. A pass stands for
-- the time until the next one, unless that is a gap: over 5 minutes, and over 3 usual intervals.
CREATE TEMP TABLE clock (run_id INTEGER PRIMARY KEY, at, follows_gap, watched);
WITH steps AS MATERIALIZED (
    SELECT run_id, started_at AS at, lag(started_at) OVER (ORDER BY run_id) AS before
    FROM pass_log JOIN run_log USING (run_id) WHERE run_id > (SELECT pruned_through FROM coverage)),
gap AS MATERIALIZED (
    SELECT coalesce(60 * :gap_minutes, max(300, 3 * (
        SELECT at - before FROM steps WHERE before IS NOT NULL
        ORDER BY 1 LIMIT 1 OFFSET (SELECT count(*) / 2 - 1 FROM steps)))) AS over)
INSERT INTO clock
SELECT run_id, at, coalesce(at - before > over, 1),
       total(iif(at - before <= over, max(0, min(at, until) - max(before, since)), 0))
           OVER (ORDER BY run_id)
FROM steps, gap, period;

WITH sizes AS (
    SELECT size.*,
           coalesce(ended.watched, (SELECT max(watched) FROM clock)) - coalesce(began.watched, 0)
               AS seconds
    FROM period, span, group_sizes AS size
    LEFT JOIN clock AS began ON began.run_id = size.first_run
    LEFT JOIN clock AS ended ON ended.run_id = size.last_run + 1
    WHERE size.first_run <= span.last_run AND coalesce(size.last_run >= span.first_run, 1)
      AND '/' || node_group GLOB groups),
weighted AS (
    SELECT *, iif(sum(seconds) OVER (PARTITION BY node_group) > 0, seconds, 1.0) AS weight FROM sizes)
SELECT iif(node_group GLOB :control, hex(node_group), node_group) AS node_group,
       round(sum(seconds) / 3600, 2) AS hours,
       round(sum(nodes * seconds) / 3600, 2) AS node_hours,
       round(sum(nodes * weight) / sum(weight), 1) AS mean_nodes,
       max(nodes) AS most_nodes,
       round(sum((cpu_allocatable - cpu_requested) * seconds) / 1000 / 3600, 1) AS idle_core_hours,
       round(100 - 100 * sum(cpu_requested * weight) / sum(cpu_allocatable * weight), 1)
           AS cpu_idle_percent,
       round(100 - 100 * sum(memory_requested * weight) / sum(memory_allocatable * weight), 1)
           AS memory_idle_percent
FROM weighted
GROUP BY node_group
ORDER BY node_hours DESC, node_group;

ROLLBACK;
