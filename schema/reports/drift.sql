-- Where what a group declares differs from what its nodes really have.
--
-- A row for each such field, as of the end of the period, with the largest error first. `declared`
-- is the value that would count if no node were known. CPU is in millicores and memory in bytes.
-- `real` is NULL if the nodes lack the resource, label or taint. A negative `off_percent` means that
-- nodes are smaller than declared: a few percent of memory is usual, since the kernel keeps some.
-- A group that has never had a good node has no row. Passes of format 5 or older recorded drift only
-- in `template_sources.note`, so a period that ends with one is refused if it may have any.
--
-- Parameters: :until, :group. See docs/guide/audit.md#sql-reports.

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

-- Catalogue types that were only candidates at the end of the period: only a real group has a size.
CREATE TEMP TABLE uncreated AS
SELECT finding ->> 'node_group' AS node_group
FROM span CROSS JOIN runs ON run_id = span.last_run CROSS JOIN findings
WHERE config ->> 'node-autoprovisioning-enabled' AND topic = 'group'
EXCEPT
SELECT body ->> '$'
FROM (SELECT name_id, nodes, max(run_id) FROM span, size_log WHERE run_id <= last_run GROUP BY name_id)
JOIN document_log ON document_id = name_id
WHERE nodes IS NOT NULL;

CREATE TEMP TABLE candidates AS
SELECT candidate.* FROM period, span, template_history AS candidate
WHERE span.last_run BETWEEN candidate.first_run AND coalesce(candidate.last_run, span.last_run)
  AND '/' || node_group GLOB groups AND node_group NOT IN uncreated;

CREATE TEMP TABLE undecided (candidates,
    CONSTRAINT "that period ends with a pass of format 5 or older, which recorded drift only as text: see template_sources.note"
    CHECK (candidates = 0));
INSERT INTO undecided
SELECT count(*) FROM candidates WHERE status = 'overridden' AND note IS NOT NULL AND is_drift IS NULL;

WITH declared AS (
    SELECT *, rank() OVER (PARTITION BY node_group, field ORDER BY coalesce(rank, 6)) AS place
    FROM candidates LEFT JOIN source_ranks USING (source)
    WHERE source NOT IN ('live-node', 'remembered-node', 'default') AND status <> 'invalid'),
drifts AS (
    SELECT node_group, field, declared.value AS declared, learned.value AS real,
           iif(typeof(declared.value) = 'integer',
               round(100.0 * (coalesce(learned.value, 0) - declared.value) / declared.value, 1),
               NULL) AS off_percent,
           declared.source_key AS declared_by, learned.source_key AS seen_on
    FROM declared
    LEFT JOIN (SELECT * FROM candidates WHERE status = 'used') AS learned USING (node_group, field)
    WHERE place = 1 AND declared.status = 'overridden' AND declared.is_drift)
SELECT iif(node_group GLOB :control, hex(node_group), node_group) AS node_group,
       iif(field GLOB :control, hex(field), field) AS field,
       iif(declared GLOB :control, hex(declared), declared) AS declared,
       iif(real GLOB :control, hex(real), real) AS real,
       off_percent,
       iif(declared_by GLOB :control, hex(declared_by), declared_by) AS declared_by,
       iif(seen_on GLOB :control, hex(seen_on), seen_on) AS seen_on
FROM drifts
ORDER BY abs(off_percent) DESC, node_group, field;

ROLLBACK;
