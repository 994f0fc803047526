-- The cluster as the latest pass saw it, and what passes have concluded about it.

CREATE VIEW objects AS
SELECT object_id, role, api_group, kind, namespace, name, uid,
       created_at AS created_unix,
       deleting_at AS deleting_unix,
       metadata_id, spec_id, status_id,
       metadata.body AS metadata,
       spec.body AS spec,
       status.body AS status
FROM current_objects
LEFT JOIN document_log AS metadata ON metadata.document_id = metadata_id
LEFT JOIN document_log AS spec ON spec.document_id = spec_id
LEFT JOIN document_log AS status ON status.document_id = status_id;

-- A view named derive_* works out findings from the present, as (object_id, finding). Each pass
-- records its rows under a topic, and later views and the planner read them back from here.
-- That also keeps views shallow: SQLite compiles a view or a WITH clause anew at each mention.
CREATE VIEW open_findings AS
SELECT topic, object_id, body AS finding, first_run
FROM current_findings
JOIN document_log USING (document_id);

-- The same through all of history.
CREATE VIEW findings AS
SELECT topic, object_id, finding, first_run, NULL AS last_run
FROM open_findings
UNION ALL
SELECT topic, object_id, body, first_run, ending_run - 1
FROM finding_log
JOIN finding_end_log USING (finding_id)
JOIN document_log USING (document_id)
WHERE first_run < ending_run; -- A pass that plans again after a failed write takes some back.
