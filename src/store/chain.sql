-- name: read_chain_head
SELECT seal_id, link FROM chain_head;

-- name: move_chain_head
UPDATE chain_head SET seal_id = :seal_id, link = :link;

-- name: add_seal
INSERT INTO seal_log VALUES (:seal_id, :stream, :last_position, :is_checkpoint, :digest);

-- name: add_seal_tags
INSERT INTO seal_tags VALUES (:seal_id, :tags);

-- name: ended_runs
SELECT run_id FROM run_end_log ORDER BY run_id;
