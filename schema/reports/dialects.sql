-- Groups that still rely on OpenShift's capacity annotations, or whose two dialects disagree.
--
-- A row for each such annotation, as of the end of the period. `problem` is one of:
--   openshift-only   No upstream annotation says the same.
--   disagree         One does, with another value, and it wins. `nodes_have` may tell which is right.
--   invalid          One of the two cannot be read.
-- `write_instead` is OpenShift's value in upstream's dialect, as `kubectl annotate` takes it.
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

WITH candidates AS MATERIALIZED (
    SELECT template_sources.* FROM period, span, template_sources
    WHERE span.last_run BETWEEN template_sources.first_run
                            AND coalesce(template_sources.last_run, span.last_run)
      AND '/' || node_group GLOB groups AND node_group NOT IN uncreated),
pairs AS (
    SELECT openshift.node_group, openshift.field, openshift.value,
           CASE WHEN 'invalid' IN (openshift.status, upstream.status) THEN 'invalid'
                WHEN upstream.value IS NULL THEN 'openshift-only'
                WHEN upstream.value <> openshift.value THEN 'disagree' END AS problem,
           openshift.source_key || '=' || openshift.raw_value AS openshift,
           upstream.source_key || '=' || upstream.raw_value AS upstream,
           learned.raw_value AS nodes_have,
           'capacity.cluster-autoscaler.kubernetes.io/' AS prefix
    FROM candidates AS openshift
    LEFT JOIN candidates AS upstream
           ON (upstream.node_group, upstream.field, upstream.source)
            = (openshift.node_group, openshift.field, 'upstream-annotation')
    LEFT JOIN candidates AS learned
           ON (learned.node_group, learned.field, learned.status)
            = (openshift.node_group, openshift.field, 'used')
          AND learned.source IN ('live-node', 'remembered-node')
    WHERE openshift.source = 'openshift-annotation'),
-- Upstream reads a bare amount of memory as bytes, and a count of GPUs only beside their type.
advised AS (
    SELECT *, prefix || CASE field
               WHEN 'cpu' THEN 'cpu=' || iif(value % 1000, value || 'm', value / 1000)
               WHEN 'memory' THEN 'memory=' || (value / 1048576) || 'Mi'
               WHEN 'pods' THEN 'maxPods=' || value
               ELSE 'gpu-count=' || value || ' ' || prefix || 'gpu-type=' || field END AS write_instead
    FROM pairs WHERE problem IS NOT NULL)
SELECT iif(node_group GLOB :control, hex(node_group), node_group) AS node_group,
       iif(field GLOB :control, hex(field), field) AS field,
       problem,
       iif(openshift GLOB :control, hex(openshift), openshift) AS openshift,
       iif(upstream GLOB :control, hex(upstream), upstream) AS upstream,
       iif(nodes_have GLOB :control, hex(nodes_have), nodes_have) AS nodes_have,
       iif(write_instead GLOB :control, hex(write_instead), write_instead) AS write_instead
FROM advised
ORDER BY node_group, field;

ROLLBACK;
