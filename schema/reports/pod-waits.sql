-- The pods that waited longest for a node, and why.
--
-- `minutes` runs from a pod's creation to the last pass of the period that saw it wait. So it is a
-- lower bound, which no gap between passes can inflate. `state` is what the pod was at the end of
-- the period: `waiting`, `scheduled`, or `gone` without ever having had a node. The verdict is the
-- one that held through the most runs; `plimsoll why pod` has the others.
--
-- Parameters: :since, :until, :group (one that the verdict names), :limit (20).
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

-- The passes that were in force during the period, as far as their cluster state is still held.
CREATE TEMP TABLE span (first_run, last_run,
    CONSTRAINT "the file holds no cluster state for that period: see SELECT * FROM coverage"
    CHECK ((first_run <= last_run) IS TRUE));
INSERT INTO span
SELECT coalesce(max(run_id) FILTER (WHERE started_at <= since), min(run_id)), max(run_id)
FROM period, coverage, pass_log JOIN run_log USING (run_id)
WHERE run_id > pruned_through AND started_at < until AND since <= unixepoch(last_at);

CREATE TEMP TABLE renumbered (object_id INTEGER PRIMARY KEY, first_id);
INSERT INTO renumbered SELECT object_id, first_id FROM renumbered_objects WHERE role = 'pod';

CREATE TEMP TABLE verdicts AS
SELECT coalesce((SELECT first_id FROM renumbered WHERE object_id = finding.object_id), object_id)
           AS object_id,
       document_id, max(finding.first_run, span.first_run) AS first_run,
       min(coalesce(ending_run - 1, last_run), last_run) AS last_run
FROM span, finding_log AS finding LEFT JOIN finding_end_log USING (finding_id)
WHERE topic = 'pod' AND finding.first_run <= last_run
  AND coalesce(ending_run > max(finding.first_run, span.first_run), 1);

-- A pod also gets verdicts while someone else drains its node. That is no wait.
CREATE TEMP TABLE bindings (object_id INTEGER PRIMARY KEY, bound_run);
INSERT INTO bindings
SELECT coalesce((SELECT first_id FROM renumbered WHERE object_id = seen.object_id), object_id)
           AS pod_id,
       min(run_id)
FROM span, observation_log AS seen CROSS JOIN document_log ON document_id = status_id
WHERE run_id <= last_run AND pod_id IN (SELECT object_id FROM verdicts)
  AND body ->> 'node' IS NOT NULL
GROUP BY pod_id;
UPDATE verdicts SET last_run = min(last_run, bound_run - 1) FROM bindings
WHERE bindings.object_id = verdicts.object_id;
DELETE FROM verdicts WHERE last_run < first_run;

WITH waits AS (
    SELECT object_id, max(last_run) AS last_run
    FROM verdicts
    GROUP BY object_id
    HAVING :group IS NULL OR max(document_id IN (
        SELECT document_id FROM period, document_log, json_each(body, '$.causes')
        WHERE document_id IN (SELECT document_id FROM verdicts)
          AND ('/' || (value ->> 'node_group') GLOB groups
               OR value ->> 'group_set' IN (SELECT group_set FROM group_sets, period
                                            WHERE '/' || member GLOB groups))))),
timed AS (
    SELECT object_id, last_run, namespace || '/' || name AS pod,
           coalesce(created_at, (SELECT started_at FROM run_log WHERE run_id = pod.run_id)) AS began,
           (SELECT started_at FROM pass_log JOIN run_log USING (run_id)
            WHERE run_id <= last_run ORDER BY run_id DESC) AS last_seen
    FROM waits JOIN object_log AS pod USING (object_id)),
longest AS MATERIALIZED (
    SELECT * FROM timed ORDER BY last_seen - began DESC, pod LIMIT coalesce(:limit, 20)),
held AS (
    SELECT object_id, document_id, max(runs)
    FROM (SELECT object_id, document_id, sum(last_run - first_run + 1) AS runs FROM verdicts
          WHERE object_id IN (SELECT object_id FROM longest) GROUP BY 1, 2)
    GROUP BY object_id),
causes AS (
    SELECT object_id, body ->> 'verdict' AS verdict,
           group_concat(DISTINCT value ->> 'reason') AS reasons,
           replace(group_concat(coalesce((value ->> 'node_group')
                                         || coalesce(' and ' || ((value ->> 'groups') - 1) || ' more', '')
                                         || ': ', '') || (value ->> 'detail'),
                                '; '), char(10), ' ') AS detail
    FROM held JOIN document_log USING (document_id), json_each(body, '$.causes')
    GROUP BY object_id)
SELECT iif(pod GLOB :control, hex(pod), pod) AS pod,
       round(max(0, last_seen - began) / 60.0, 1) AS minutes,
       datetime(began, 'unixepoch') AS created_at,
       CASE WHEN bound_run IS NOT NULL THEN 'scheduled'
            WHEN longest.last_run = span.last_run THEN 'waiting' ELSE 'gone' END AS state,
       verdict, reasons,
       iif(detail GLOB :control, hex(detail), detail) AS detail
FROM span, longest JOIN causes USING (object_id) LEFT JOIN bindings USING (object_id)
ORDER BY last_seen - began DESC, pod;

ROLLBACK;
