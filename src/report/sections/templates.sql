-- name: report_templates
-- Each group's template as it last was in the period. The winner of a field comes first.
WITH held AS (
    SELECT *, min(coalesce(last_run, :last_run), :last_run) AS held_to
    FROM template_sources
    WHERE first_run <= :last_run AND coalesce(last_run, :first_run) >= :first_run),
latest AS (
    SELECT * FROM (SELECT *, max(held_to) OVER (PARTITION BY node_group) AS group_held_to FROM held)
    WHERE held_to = group_held_to)
SELECT node_group, field, value, source, source_key, raw_value, status, note, held_to,
       typeof(value) = 'integer' AS is_amount,
       row_number() OVER in_order = 1 AS is_first,
       max(iif(field = 'cpu' AND status = 'used', value, NULL)) OVER whole AS cpu,
       max(iif(field = 'memory' AND status = 'used', value, NULL)) OVER whole AS memory,
       sum(status = 'overridden') OVER whole AS overridden,
       sum(status = 'invalid') OVER whole AS invalid
FROM latest
WINDOW whole AS (PARTITION BY node_group),
       in_order AS (PARTITION BY node_group
                    ORDER BY instr(field, ':') > 0, field, status <> 'used', source, value)
ORDER BY node_group, row_number() OVER in_order;
