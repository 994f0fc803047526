-- name: read_sighting
SELECT digest, seen_at, server_date FROM lease_sighting;

-- name: save_sighting
REPLACE INTO lease_sighting VALUES (1, :digest, :seen_at, :server_date);

-- name: clear_sighting
DELETE FROM lease_sighting WHERE only_row = 1;
