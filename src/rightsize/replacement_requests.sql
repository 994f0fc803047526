-- name: any_has_opted_in
SELECT EXISTS (SELECT 1 FROM objects WHERE role = 'namespace' AND metadata ->> :path = :value);

-- name: has_opted_in
SELECT metadata ->> :path = :value FROM objects
WHERE (role, api_group, kind, namespace, name) = ('namespace', '', 'Namespace', '', :namespace);

-- name: has_admissions
SELECT EXISTS (SELECT 1 FROM admission_log WHERE namespace = :namespace);
