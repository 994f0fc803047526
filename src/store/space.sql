-- name: file_bytes
SELECT page_count * page_size FROM pragma_page_count, pragma_page_size;

-- name: growth_is_noted
SELECT 1 FROM file_growth WHERE noted_at > :now - 3600 AND noted_at <= :now;

-- name: forget_old_growth
DELETE FROM file_growth WHERE noted_at NOT BETWEEN :now - 7 * 86400 AND :now;

-- name: note_growth
INSERT INTO file_growth VALUES (:now, :used_bytes);

-- name: rate_of_growth
SELECT 1.0 * (last.used_bytes - first.used_bytes) / (last.noted_at - first.noted_at) AS bytes_a_second
FROM (SELECT * FROM file_growth ORDER BY noted_at LIMIT 1) AS first,
     (SELECT * FROM file_growth ORDER BY noted_at DESC LIMIT 1) AS last;
