-- Node groups. Each provider turns its own objects into the role 'group' at ingest, so nothing
-- from here on knows one provider from another.

-- The objects that have bounds and lie in one of the scopes that the flags select.
CREATE VIEW discovered_groups AS
SELECT object.*
FROM objects AS object
WHERE role = 'group'
  AND (spec ->> 'max_size' > 0 OR spec ->> 'bounds_problem' IS NOT NULL)
  AND EXISTS (
      SELECT 1
      FROM latest_pass, json_each(config, '$.provider.scopes') AS scope
      WHERE scope.value ->> 'api_group' = object.api_group
        AND coalesce(scope.value ->> 'kind' = object.kind, 1)
        AND coalesce(scope.value ->> 'namespace' = object.namespace, 1)
        AND coalesce(scope.value ->> 'cluster' = coalesce(object.spec ->> 'cluster', ''), 1)
        AND NOT EXISTS (SELECT key, value FROM json_each(scope.value, '$.labels')
                        EXCEPT
                        SELECT key, value FROM json_each(object.metadata, '$.labels')));

CREATE VIEW node_groups AS
WITH discovered AS MATERIALIZED (SELECT * FROM discovered_groups),
flags AS MATERIALIZED (SELECT config FROM latest_pass)
SELECT spec ->> 'id' AS node_group,
       spec ->> 'cluster' AS cluster,
       spec ->> 'min_size' AS min_size,
       spec ->> 'max_size' AS max_size,
       status ->> 'target_size' AS target_size,
       coalesce(spec ->> 'paused', 0) AS paused,
       coalesce(spec ->> '$.options.max-node-provision-time',
                config ->> 'max-node-provision-time') AS provision_seconds,
       coalesce(spec ->> '$.options.max-node-startup-time',
                config ->> 'max-node-startup-time') AS startup_seconds,
       object_id, api_group, kind, namespace, name, uid, deleting_unix, spec, status
FROM discovered, flags
-- OpenShift mirrors a MachineSet into Cluster API under the same name. Only one may be scaled.
WHERE NOT (api_group IS config ->> '$.provider.mirror_api_group'
           AND name IN (SELECT name FROM discovered AS original
                        WHERE original.api_group IS NOT config ->> '$.provider.mirror_api_group'));
