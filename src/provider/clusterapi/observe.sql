-- name: staged_infrastructure_kinds
SELECT DISTINCT body ->> '$.infrastructure.api_group' AS api_group,
                body ->> '$.infrastructure.kind' AS kind,
                namespace
FROM staged_objects JOIN staged_documents ON staged_id = spec
WHERE role = 'group' AND body ->> 'max_size' > 0 AND body ->> '$.infrastructure.api_group' <> '';
