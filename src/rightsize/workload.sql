-- name: known_owners
-- A snapshot may leave owner references out, so a pass says only who has an owner. What is above a
-- StatefulSet or a Deployment may have several of them, which are not one workload.
SELECT namespace, kind, name, owner_kind, owner_name FROM usage_owners
UNION ALL
SELECT namespace, kind, name, metadata ->> '$.owner.kind', metadata ->> '$.owner.name'
FROM objects
WHERE role = 'controller' AND kind NOT IN ('StatefulSet', 'Deployment')
  AND metadata ->> '$.owner.kind' IS NOT NULL AND metadata ->> '$.owner.name' IS NOT NULL;
