-- name: workload_keys
SELECT DISTINCT keyed_by FROM usage_series;

-- name: start_declared_requests
CREATE TEMP TABLE IF NOT EXISTS declared_requests (
    series_id INTEGER, request INTEGER, limit_ INTEGER, pods INTEGER
);
DELETE FROM declared_requests;

-- name: add_declared_request
INSERT INTO declared_requests VALUES (:series_id, :request, :limit, :pods);

-- name: store_declared_requests
-- Where a workload's pods differ, as in a rollout, the request is their mean.
DELETE FROM usage_requests WHERE series_id NOT IN (SELECT series_id FROM declared_requests);
REPLACE INTO usage_requests
SELECT series_id,
       iif(min(request) IS max(request) AND count(request) IN (0, count(*)) OR sum(pods) = 0,
           max(request), CAST(total(1.0 * request * pods) / sum(pods) AS INTEGER)),
       max(limit_), sum(pods)
FROM declared_requests GROUP BY series_id
EXCEPT SELECT * FROM usage_requests;
