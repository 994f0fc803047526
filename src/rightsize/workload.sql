-- name: known_owners
-- A snapshot may leave owner references out, so a pass says only who has an owner.
SELECT namespace, kind, name, owner_kind, owner_name FROM usage_owners
UNION ALL
SELECT namespace, kind, name, metadata ->> '$.owner.kind', metadata ->> '$.owner.name'
FROM objects
WHERE role = 'controller' AND kind <> 'StatefulSet'
  AND metadata ->> '$.owner.kind' IS NOT NULL AND metadata ->> '$.owner.name' IS NOT NULL;
