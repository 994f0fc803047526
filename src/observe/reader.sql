-- name: find_position
-- A live pass does not catch up from where a dry run got to.
SELECT version, listed_at FROM positions
WHERE address = :address AND NOT EXISTS (SELECT 1 FROM resumed_pass);

-- name: forget_positions
-- Of every kind: the objects of one that this pass does not read are recorded as gone.
DELETE FROM positions;

-- name: add_position
INSERT OR REPLACE INTO positions VALUES (:address, :version, :listed_at);

-- name: add_readings
INSERT INTO reading_log VALUES (:run_id, :document_id);
