-- name: note_series
INSERT INTO usage_series (keyed_by, namespace, workload, container, resource, is_guessed, last_at,
                          request, limit_, pods, troubled_at, scarred_at)
VALUES (:keyed_by, :namespace, :workload, :container, :resource, :is_guessed, :last_at,
        :request, :limit, :pods, :troubled_at, :scarred_at)
ON CONFLICT DO UPDATE
SET is_stale = 1,
    is_guessed = is_guessed AND :is_guessed,
    request = iif(:last_at > last_at, :request, request),
    limit_ = iif(:last_at > last_at, :limit, limit_),
    pods = iif(:last_at > last_at, :pods, pods),
    last_at = max(last_at, :last_at),
    troubled_at = max(troubled_at, :troubled_at),
    scarred_at = max(scarred_at, :scarred_at)
RETURNING series_id;

-- name: note_owner
INSERT INTO usage_owners VALUES (:namespace, :kind, :name, :owner_kind, :owner_name, :seen_at)
ON CONFLICT DO UPDATE SET owner_kind = :owner_kind, owner_name = :owner_name, seen_at = :seen_at
WHERE :seen_at > seen_at;

-- name: read_week
SELECT week.bins FROM usage_series CROSS JOIN usage_weeks AS week USING (series_id)
WHERE (keyed_by, namespace, workload, container, resource, starts_at)
    = (:keyed_by, :namespace, :workload, :container, :resource, :starts_at);

-- name: write_week
INSERT INTO usage_weeks VALUES (:series_id, :starts_at, :bins) ON CONFLICT DO UPDATE SET bins = :bins;

-- name: stale_old_series
-- This and the next three apply to every key if :keyed_by is NULL.
UPDATE usage_series SET is_stale = 1
WHERE series_id IN (SELECT series_id FROM usage_weeks WHERE starts_at < :before)
  AND keyed_by = coalesce(:keyed_by, keyed_by);

-- name: drop_old_weeks
DELETE FROM usage_weeks
WHERE rowid IN (SELECT week.rowid FROM usage_weeks AS week CROSS JOIN usage_series USING (series_id)
                WHERE starts_at < :before AND keyed_by = coalesce(:keyed_by, keyed_by));

-- name: drop_old_ranges
DELETE FROM usage_ranges WHERE ends_at <= :before AND keyed_by = coalesce(:keyed_by, keyed_by);

-- name: trim_old_ranges
UPDATE usage_ranges SET starts_at = :before
WHERE starts_at < :before AND keyed_by = coalesce(:keyed_by, keyed_by);

-- name: forget_sweeps
DELETE FROM usage_sweeps WHERE keyed_by = :keyed_by;

-- name: drop_old_owners
DELETE FROM usage_owners WHERE seen_at < :before;

-- name: oldest_covered
SELECT min(starts_at) FROM usage_ranges WHERE keyed_by = :keyed_by;

-- name: stale_series
SELECT series_id, samples, p80, peak, last_at FROM usage_series
WHERE is_stale AND series_id > :after ORDER BY series_id LIMIT :limit;

-- name: read_weeks
SELECT bins FROM usage_weeks WHERE series_id = :series_id;

-- name: write_sum
UPDATE usage_series SET is_stale = 0, samples = :samples, p80 = :p80, peak = :peak, bins = :bins
WHERE series_id = :series_id;

-- name: peak_since
SELECT max(CAST(bin.key AS INTEGER)) FROM usage_weeks, json_each(bins) AS bin
WHERE series_id = :series_id AND starts_at >= :starts_at;

-- name: write_recent_peak
UPDATE usage_series SET recent_peak = iif(:may_fall, :peak, max(recent_peak, :peak)),
                        peak = max(peak, :peak)
WHERE series_id = :series_id;

-- name: drop_series
DELETE FROM usage_series WHERE series_id = :series_id;

-- name: move_level
-- A level moves by one at most. Time is measured by the series' own samples, so that collecting more
-- often changes nothing, and a nightly job keeps its level until it has run again. A level rises
-- further only after a pod was admitted with it: kills or throttling in older pods do not count.
UPDATE usage_series SET level = judged.level, level_since = max(last_at, troubled_at)
FROM (SELECT min(:max_level, CASE
          WHEN troubled_at > max(last_at - 7200, level_since)
               AND (level = 0 OR (troubled_at >= level_since + 7200 AND EXISTS (
                        SELECT 1 FROM admission_log AS tried
                        WHERE step = 3 AND applied AND admitted_at >= level_since
                          AND (tried.workload, tried.container, tried.resource)
                            = (series.workload, series.container, series.resource)
                          AND series.namespace IN ('', tried.namespace))))
              THEN level + 1
          WHEN level <= 1 AND scarred_at > last_at - 7200 THEN 1
          WHEN level > 0 AND last_at >= max(level_since, troubled_at) + 7200 THEN level - 1
          ELSE level END) AS level
      FROM usage_series AS series WHERE series_id = :series_id) AS judged
WHERE series_id = :series_id AND judged.level <> usage_series.level;

-- name: count_usage_writes
SELECT writes FROM usage_edition;

-- name: note_usage_write
UPDATE usage_edition SET writes = writes + 1;

-- name: bump_usage_generation
UPDATE usage_edition SET edition = edition + 1;
