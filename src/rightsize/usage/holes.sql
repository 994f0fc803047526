-- name: due_holes
SELECT resource, max(starts_at, :start) AS starts_at, min(ends_at, :end) AS ends_at
FROM usage_holes
WHERE (keyed_by, source) = (:keyed_by, :source) AND starts_at < :end AND ends_at > :start
  AND (asked_at IS NULL OR ends_at > :now - 86400 OR asked_at NOT BETWEEN :now - 86400 AND :now)
ORDER BY ends_at DESC, resource;

-- name: add_hole
-- Times that no range covers will be asked for whole.
INSERT INTO usage_holes
SELECT keyed_by, source, :resource, max(starts_at, :start), min(ends_at, :end), :asked_at
FROM usage_ranges
WHERE (keyed_by, source) = (:keyed_by, :source) AND max(starts_at, :start) < min(ends_at, :end);

-- name: take_hole
DELETE FROM usage_holes
WHERE (keyed_by, source, resource) = (:keyed_by, :source, :resource)
  AND starts_at <= :start AND ends_at >= :end
RETURNING starts_at, ends_at, asked_at;

-- name: drop_uncovered_holes
DELETE FROM usage_holes AS hole
WHERE NOT EXISTS (SELECT 1 FROM usage_ranges
                  WHERE (keyed_by, source) = (hole.keyed_by, hole.source)
                    AND starts_at <= hole.starts_at AND ends_at >= hole.ends_at);
