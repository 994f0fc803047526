-- name: ranges_within
SELECT starts_at, ends_at FROM usage_ranges
WHERE (keyed_by, source) = (:keyed_by, :source) AND starts_at < :end AND ends_at > :start
ORDER BY starts_at DESC;

-- name: add_range
-- Merges with a range that ends where it starts, and with one that starts where it ends.
REPLACE INTO usage_ranges
SELECT :keyed_by, :source, coalesce(min(starts_at) FILTER (WHERE ends_at = :start), :start),
       coalesce(max(ends_at) FILTER (WHERE starts_at = :end), :end)
FROM usage_ranges WHERE (keyed_by, source) = (:keyed_by, :source);

-- name: drop_joined_range
DELETE FROM usage_ranges WHERE (keyed_by, source, starts_at) = (:keyed_by, :source, :end);

-- name: covered_span
SELECT min(starts_at) AS starts_at, max(ends_at) AS ends_at FROM usage_ranges
WHERE (keyed_by, source) = (:keyed_by, :source);

-- name: recent_sweep
SELECT starts_at, ends_at FROM usage_sweeps
WHERE (keyed_by, source) = (:keyed_by, :source) AND swept_at BETWEEN :start AND :end;

-- name: note_sweep
REPLACE INTO usage_sweeps VALUES (:keyed_by, :source, :start, :end, :now);
