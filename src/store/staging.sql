-- name: create_staging
-- Here `metadata`, `spec` and `status` number staged documents, not stored ones.
CREATE TEMP TABLE staged_objects (
    role TEXT, api_group TEXT, kind TEXT, namespace TEXT, name TEXT, uid TEXT,
    created_at INTEGER, deleting_at INTEGER, metadata INTEGER, spec INTEGER, status INTEGER,
    PRIMARY KEY (role, api_group, kind, namespace, name)
) WITHOUT ROWID;
CREATE TEMP TABLE staged_documents (staged_id INTEGER PRIMARY KEY, body TEXT);
CREATE TEMP TABLE resolved_documents (staged_id INTEGER PRIMARY KEY, document_id INTEGER);
CREATE TEMP TABLE carried_objects (object_id INTEGER PRIMARY KEY);
CREATE TEMP TABLE gone_objects (object_id INTEGER PRIMARY KEY);
CREATE TEMP TABLE changed_objects (
    role TEXT, api_group TEXT, kind TEXT, namespace TEXT, name TEXT, uid TEXT,
    created_at INTEGER, deleting_at INTEGER, metadata_id INTEGER, spec_id INTEGER, status_id INTEGER
);

-- name: stage_document
INSERT INTO staged_documents VALUES (:staged_id, :body);

-- name: stage_object
-- Counts as a change unless it contradicts a row that is already there.
INSERT INTO staged_objects
VALUES (:role, :api_group, :kind, :namespace, :name, :uid, :created_at, :deleting_at,
        :metadata, :spec, :status)
ON CONFLICT DO UPDATE SET uid = uid
WHERE (uid, deleting_at, metadata, spec, status)
   IS (excluded.uid, excluded.deleting_at, excluded.metadata, excluded.spec, excluded.status);

-- name: forget_staged
DELETE FROM staged_objects
WHERE api_group = :api_group AND kind = :kind AND coalesce(namespace = :namespace, 1);

-- name: carry_over
INSERT OR IGNORE INTO carried_objects
SELECT object_id FROM current_objects
WHERE api_group = :api_group AND kind = :kind AND coalesce(namespace = :namespace, 1);

-- name: staged_documents
SELECT staged_id, body FROM staged_documents;

-- name: resolve_document
INSERT INTO resolved_documents VALUES (:staged_id, :document_id);

-- name: find_gone_objects
-- Another object under the same name means that this one has gone.
INSERT INTO gone_objects
SELECT object_id
FROM current_objects AS known
LEFT JOIN staged_objects AS seen USING (role, api_group, kind, namespace, name)
WHERE (seen.spec IS NULL OR seen.uid IS NOT known.uid OR seen.created_at <> known.created_at)
  AND object_id NOT IN carried_objects;

-- name: find_changed_objects
INSERT INTO changed_objects
SELECT role, api_group, kind, namespace, name, seen.uid, seen.created_at, seen.deleting_at,
       metadata.document_id, spec.document_id, status.document_id
FROM staged_objects AS seen
CROSS JOIN resolved_documents AS metadata ON metadata.staged_id = seen.metadata
CROSS JOIN resolved_documents AS spec ON spec.staged_id = seen.spec
CROSS JOIN resolved_documents AS status ON status.staged_id = seen.status
LEFT JOIN current_objects AS known USING (role, api_group, kind, namespace, name)
WHERE (metadata.document_id, spec.document_id, status.document_id, seen.deleting_at)
      IS NOT (known.metadata_id, known.spec_id, known.status_id, known.deleting_at)
   OR known.object_id IN gone_objects;

-- name: record_gone_objects
INSERT INTO observation_log (run_id, object_id) SELECT :run_id, object_id FROM gone_objects;

-- name: record_new_objects
INSERT INTO object_log (run_id, role, api_group, kind, namespace, name, uid, created_at)
SELECT :run_id, role, api_group, kind, namespace, name, changed.uid, changed.created_at
FROM changed_objects AS changed
LEFT JOIN current_objects USING (role, api_group, kind, namespace, name)
WHERE object_id IS NULL;

-- name: record_changed_objects
INSERT INTO observation_log
SELECT :run_id, object_id, changed.metadata_id, changed.spec_id, changed.status_id,
       changed.deleting_at
FROM changed_objects AS changed
CROSS JOIN current_objects USING (role, api_group, kind, namespace, name);
