-- name: known_owners
-- A snapshot may leave owner references out, so a missing owner in a pass proves nothing. The owner
-- of a StatefulSet or a Deployment is ignored: it may own several, which are separate workloads.
SELECT namespace, kind, name, owner_kind, owner_name FROM usage_owners
UNION ALL
SELECT namespace, kind, name, metadata ->> '$.owner.kind', metadata ->> '$.owner.name'
FROM objects
WHERE role = 'controller' AND kind NOT IN ('StatefulSet', 'Deployment')
  AND metadata ->> '$.owner.kind' IS NOT NULL AND metadata ->> '$.owner.name' IS NOT NULL;
