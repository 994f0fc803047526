-- What blocks scale-down, by workload, in node-hours.
--
-- A row with a workload counts the time for which one of its pods kept a node that was little used.
-- A node is charged to the first such pod that a pass found, so another may stand behind it. A row
-- without one is a cause that is no pod's, such as a minimum or a cooldown; a minimum, a fault and
-- disabled scale-down hold busy nodes too. `nodes` is how many were ever held, and `still_held` how
-- many at the end of the period. Gaps between passes are not counted.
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

-- Few verdicts are distinct, so each is parsed once.
WITH obstacles AS MATERIALIZED (
    SELECT document_id, body ->> 'workload' AS workload, body ->> 'reason' AS reason,
           replace(body ->> 'detail', char(10), ' ') AS detail
    FROM period, document_log
    WHERE document_id IN (SELECT document_id FROM finding_log WHERE topic = 'node')
      AND '/' || (body ->> 'node_group') GLOB groups
      AND body ->> 'verdict' <> 'draining'
      AND reason NOT IN ('utilization', 'starting', 'leaving', 'empty', 'pods-fit-elsewhere')),
holds AS (
    SELECT workload, reason, detail, object_id, finding_id,
           coalesce(ending_run > last_run, 1) AS is_held,
           coalesce(ended.watched, (SELECT max(watched) FROM clock)) - coalesce(began.watched, 0)
               AS seconds
    FROM span
    CROSS JOIN finding_log AS finding
    CROSS JOIN obstacles USING (document_id)
    LEFT JOIN finding_end_log USING (finding_id)
    LEFT JOIN clock AS began ON began.run_id = finding.first_run
    LEFT JOIN clock AS ended ON ended.run_id = ending_run
    WHERE topic = 'node' AND finding.first_run <= last_run
      AND coalesce(ending_run > span.first_run, 1)),
totals AS (
    SELECT workload, reason, sum(seconds) AS seconds, count(DISTINCT object_id) AS nodes,
           sum(is_held) AS still_held, max(finding_id), detail AS latest_detail
    FROM holds GROUP BY workload, reason)
SELECT iif(workload GLOB :control, hex(workload), workload) AS workload,
       reason,
       round(seconds / 3600, 2) AS node_hours,
       nodes, still_held,
       iif(latest_detail GLOB :control, hex(latest_detail), latest_detail) AS latest_detail
FROM totals
ORDER BY seconds DESC, nodes DESC, workload, reason;

ROLLBACK;
