-- name: new_durations
SELECT duration_ms, count(*) AS passes FROM run_end_log
WHERE run_id > (SELECT run_id FROM telemetry_progress) AND duration_ms IS NOT NULL
GROUP BY duration_ms;

-- name: add_durations
INSERT INTO pass_durations VALUES (:bucket, :passes, :passes * :duration_ms)
ON CONFLICT DO UPDATE SET passes = passes + excluded.passes, total_ms = total_ms + excluded.total_ms;

-- name: passes_in_bucket
SELECT passes FROM pass_durations WHERE bucket = :bucket;

-- name: total_durations
SELECT total(total_ms) / 1000 AS seconds, coalesce(sum(passes), 0) AS passes FROM pass_durations;

-- name: duration_quantiles
-- Of the hour up to the last pass, and of 1,000 passes at most.
WITH recent AS MATERIALIZED (
    SELECT duration_ms, finished_at FROM run_end_log ORDER BY run_id DESC LIMIT 1000),
ranked AS MATERIALIZED (
    SELECT duration_ms, cume_dist() OVER (ORDER BY duration_ms) AS share
    FROM recent WHERE finished_at > (SELECT max(finished_at) FROM recent) - 3600)
SELECT column1 AS quantile, min(duration_ms) / 1000.0 AS seconds
FROM (VALUES (0.5), (0.9), (0.99)) JOIN ranked ON share >= column1
GROUP BY column1;
