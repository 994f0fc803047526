-- name: find_position
SELECT version, listed_at FROM positions WHERE address = :address;

-- name: forget_positions
-- Of every kind: the objects of one that this pass does not read are recorded as gone.
DELETE FROM positions;

-- name: add_position
INSERT OR REPLACE INTO positions VALUES (:address, :version, :listed_at);

-- name: add_readings
INSERT INTO reading_log VALUES (:run_id, :document_id);
