-- name: announce_policy
REPLACE INTO sizing_policies VALUES (:command, :policy, :now);

-- name: announced_policy
SELECT policy FROM sizing_policies WHERE seen_at BETWEEN :now - :seconds AND :now + :seconds
ORDER BY command = 'webhook' DESC LIMIT 1;
