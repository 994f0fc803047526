-- name: due_resource_gaps
SELECT resource, max(starts_at, :start) AS starts_at, min(ends_at, :end) AS ends_at
FROM usage_holes
WHERE (keyed_by, source) = (:keyed_by, :source) AND starts_at < :end AND ends_at > :start
  AND (asked_at IS NULL OR ends_at > :now - 86400 OR asked_at NOT BETWEEN :now - 86400 AND :now)
ORDER BY ends_at DESC, resource;

-- name: add_resource_gap
-- Times that no range covers will be asked for whole.
INSERT INTO usage_holes
SELECT keyed_by, source, :resource, max(starts_at, :start), min(ends_at, :end), :asked_at
FROM usage_ranges
WHERE (keyed_by, source) = (:keyed_by, :source) AND max(starts_at, :start) < min(ends_at, :end);

-- name: take_resource_gap
DELETE FROM usage_holes
WHERE (keyed_by, source, resource) = (:keyed_by, :source, :resource)
  AND starts_at <= :start AND ends_at >= :end
RETURNING starts_at, ends_at, asked_at;

-- name: drop_uncovered_gaps
DELETE FROM usage_holes AS gap
WHERE NOT EXISTS (SELECT 1 FROM usage_ranges
                  WHERE (keyed_by, source) = (gap.keyed_by, gap.source)
                    AND starts_at <= gap.starts_at AND ends_at >= gap.ends_at);
