-- name: cost_totals_between
SELECT * FROM cost_totals WHERE day > :since - 86400 AND day < :until ORDER BY day;

-- name: create_new_cost_totals
DROP TABLE IF EXISTS temp.new_cost_totals;
CREATE TEMP TABLE new_cost_totals (day INTEGER PRIMARY KEY, last_run, watched, has_all_labels, amounts);

-- name: add_new_cost_total
INSERT INTO new_cost_totals VALUES (:day, :last_run, :watched, :has_all_labels, :amounts);

-- name: keep_new_cost_totals
REPLACE INTO cost_totals SELECT * FROM new_cost_totals;

-- name: cost_totals_as_text
SELECT json_array(day, last_run, watched, has_all_labels, amounts) AS line FROM cost_totals ORDER BY day;

-- name: new_cost_totals_as_text
SELECT day, json_array(day, last_run, watched, has_all_labels, amounts) AS line FROM cost_totals
WHERE day NOT IN (SELECT day FROM new_cost_totals)
UNION ALL
SELECT day, json_array(day, last_run, watched, has_all_labels, amounts) FROM new_cost_totals
ORDER BY day;

-- name: cost_totals_have_digest
SELECT :digest IS (SELECT options ->> 'cost_totals' FROM command_log NOT INDEXED
                   WHERE command IN ('prune', 'rewind') ORDER BY command_id DESC);
