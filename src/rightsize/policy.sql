-- name: announce_policy
REPLACE INTO sizing_policies VALUES (:command, :policy, :now);

-- name: live_policy_is_announced
SELECT policy ->> 'is_dry' IS NULL FROM sizing_policies
WHERE command = :command AND abs(:now - seen_at) <= :seconds;

-- name: announced_policy
SELECT policy FROM sizing_policies WHERE seen_at BETWEEN :now - :seconds AND :now + :seconds
ORDER BY command = 'webhook' DESC LIMIT 1;
