-- The cluster as the latest pass saw it, and what passes have concluded about it.

CREATE VIEW objects AS
-- Each object as the latest pass saw it. `object_roles` lists the roles.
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

CREATE VIEW known_objects AS
-- The objects as known_pass saw them. While a run is reading the cluster, it must look here and not
-- at `objects`, which may show what a dry run with other flags saw.
SELECT object_id, role, api_group, kind, namespace, name, uid,
       created_at AS created_unix,
       deleting_at AS deleting_unix,
       (SELECT body FROM document_log WHERE document_id = metadata_id) AS metadata,
       (SELECT body FROM document_log WHERE document_id = spec_id) AS spec,
       (SELECT body FROM document_log WHERE document_id = status_id) AS status
FROM (SELECT * FROM current_objects WHERE NOT EXISTS (SELECT 1 FROM resumed_pass)
      UNION ALL
      SELECT * FROM stashed_objects WHERE EXISTS (SELECT 1 FROM resumed_pass));

CREATE VIEW open_findings AS
-- The findings that still hold. `finding_topics` and `finding_keys` say what they contain.
--
-- A view named derive_* works out findings from the present, as (object_id, finding). Each pass
-- records its rows under a topic, and later views and the planner read them back from here.
-- That also keeps views shallow: SQLite compiles a view or a WITH clause anew at each mention.
-- Here a live finding keeps its first_run, even if dry runs in between found otherwise.
SELECT topic, object_id, body AS finding, first_run
FROM current_findings
JOIN document_log USING (document_id);

CREATE VIEW findings AS
-- Every finding, past or present, with the runs through which it held.
SELECT topic, object_id, body AS finding,
       -- Typed like the column below, or SQLite cannot search the two parts by their indexes.
       CAST(coalesce((SELECT run_id FROM resumption_log WHERE finding_id = held.finding_id), first_run)
            AS INTEGER) AS first_run,
       NULL AS last_run
FROM current_findings AS held
JOIN document_log USING (document_id)
UNION ALL
SELECT topic, object_id, body, first_run, ending_run - 1
FROM finding_log
JOIN finding_end_log USING (finding_id)
JOIN document_log USING (document_id)
WHERE first_run < ending_run; -- A pass that plans again after a failed write ends some at once.

CREATE VIEW last_finding AS
-- The highest finding_id that has ever been used.
SELECT max(finding_id, coalesce((SELECT max(finding_id) FROM finding_log), 0)) AS finding_id
FROM spent_numbers;

CREATE VIEW stashed_groups AS
-- The groups of the last live pass, while dry runs follow it. An operator may name any of them.
SELECT body ->> 'node_group' AS node_group
FROM stashed_findings CROSS JOIN document_log USING (document_id) WHERE topic = 'group';
