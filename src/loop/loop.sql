-- name: removal_is_under_way
SELECT EXISTS (SELECT 1 FROM removals WHERE NOT lowered);
