-- name: recorded_pod
SELECT metadata ->> '$.owner.kind' AS owner_kind, metadata ->> '$.owner.name' AS owner_name,
       metadata -> 'labels' AS labels
FROM pods WHERE (namespace, name) = (:namespace, :name);
