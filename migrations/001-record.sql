-- The record. Every *_log table is append-only: a change of state is a later row.
-- Times are Unix seconds. The views in schema/ are the interface; these tables are not.

-- JSON, stored once however many rows refer to it.
CREATE TABLE document_log (
    document_id INTEGER PRIMARY KEY,
    digest      INTEGER NOT NULL, -- 63 bits of the body's SHA-256, to find it by
    body        TEXT    NOT NULL
) STRICT;
CREATE INDEX document_by_digest ON document_log (digest);

-- Runs ---------------------------------------------------------------------------------------

CREATE TABLE run_log (
    run_id     INTEGER PRIMARY KEY,
    started_at INTEGER NOT NULL, -- the "now" of everything that the run derives and plans
    mode       TEXT    NOT NULL CHECK (mode IN ('live', 'dry-run')),
    version    TEXT    NOT NULL,
    config_id  INTEGER NOT NULL REFERENCES document_log
) STRICT;

CREATE TABLE run_end_log (
    run_id      INTEGER PRIMARY KEY REFERENCES run_log,
    finished_at INTEGER, -- NULL if interrupted: nobody saw the end
    duration_ms INTEGER,
    status      TEXT NOT NULL CHECK (status IN ('ok', 'failed', 'interrupted')),
    error       TEXT
) STRICT;

-- The runs that read the whole cluster and made a plan.
CREATE TABLE pass_log (
    run_id INTEGER PRIMARY KEY REFERENCES run_log,
    seed   INTEGER NOT NULL
) STRICT;

-- How a pass read each kind from a server, as {"watched": ["Pod"], "unchanged": [...], ...}.
CREATE TABLE reading_log (
    run_id      INTEGER PRIMARY KEY REFERENCES pass_log,
    document_id INTEGER NOT NULL REFERENCES document_log
) STRICT;

-- The dry runs whose plan differed from the dry run's before. Only these store decisions.
CREATE TABLE dry_plan_log (
    run_id INTEGER PRIMARY KEY REFERENCES pass_log,
    digest TEXT NOT NULL
) STRICT;

-- What the first pass read. Every later pass must read the same.
CREATE TABLE source_log (
    only_row    INTEGER PRIMARY KEY CHECK (only_row = 1),
    run_id      INTEGER NOT NULL REFERENCES pass_log,
    cluster_uid TEXT -- of the kube-system namespace; NULL for snapshots
) STRICT;

-- What was observed --------------------------------------------------------------------------

-- An object that is deleted and created again under its name gets another row.
CREATE TABLE object_log (
    object_id  INTEGER PRIMARY KEY,
    run_id     INTEGER NOT NULL REFERENCES pass_log,
    role       TEXT    NOT NULL, -- what it is to the planner: 'pod', 'group', 'machine', ...
    api_group  TEXT    NOT NULL,
    kind       TEXT    NOT NULL,
    namespace  TEXT    NOT NULL, -- '' if it has none
    name       TEXT    NOT NULL,
    uid        TEXT,
    created_at INTEGER
) STRICT;

-- A row when an object appears, changes or goes (all NULL). The three documents hold only what
-- decisions read. They are apart so that they can be shared: a workload's pods have one metadata
-- and one spec, and a node's running pods have one status.
CREATE TABLE observation_log (
    run_id      INTEGER NOT NULL REFERENCES pass_log,
    object_id   INTEGER NOT NULL REFERENCES object_log,
    metadata_id INTEGER REFERENCES document_log,
    spec_id     INTEGER REFERENCES document_log,
    status_id   INTEGER REFERENCES document_log,
    deleting_at INTEGER,
    PRIMARY KEY (run_id, object_id)
) STRICT, WITHOUT ROWID;

-- What was concluded -------------------------------------------------------------------------

-- A statement about an object that holds from one run until it is ended: a verdict, a candidate
-- value for a template, the state of an instance. A run that agrees with it adds nothing.
CREATE TABLE finding_log (
    finding_id  INTEGER PRIMARY KEY,
    first_run   INTEGER NOT NULL REFERENCES pass_log,
    topic       TEXT    NOT NULL,
    object_id   INTEGER NOT NULL REFERENCES object_log,
    document_id INTEGER NOT NULL REFERENCES document_log
) STRICT;
CREATE INDEX finding_by_subject ON finding_log (topic, object_id);

CREATE TABLE finding_end_log (
    finding_id INTEGER PRIMARY KEY REFERENCES finding_log,
    ending_run INTEGER NOT NULL REFERENCES pass_log
) STRICT;
-- So that "WHERE last_run IS NULL" reads nothing that has ended.
CREATE INDEX finding_by_last_run ON finding_end_log (ending_run - 1);

-- What was decided and done ------------------------------------------------------------------

CREATE TABLE decision_log (
    decision_id   INTEGER PRIMARY KEY,
    run_id        INTEGER NOT NULL REFERENCES pass_log,
    uid           TEXT,             -- travels with the write to the provider; NULL in a dry run
    kind          TEXT    NOT NULL,
    node_group    TEXT    NOT NULL,
    group_id      INTEGER REFERENCES object_log,
    node          TEXT,             -- of a removal: the node, or else the instance
    instance_id   INTEGER REFERENCES object_log,
    target_before INTEGER NOT NULL,
    delta         INTEGER NOT NULL,
    reason        TEXT    NOT NULL,
    detail        TEXT    NOT NULL
) STRICT;
CREATE INDEX decision_by_run ON decision_log (run_id);

CREATE TABLE expander_step_log (
    decision_id INTEGER NOT NULL REFERENCES decision_log,
    position    INTEGER NOT NULL,
    expander    TEXT    NOT NULL,
    node_group  TEXT    NOT NULL,
    nodes       INTEGER NOT NULL,
    pods        INTEGER NOT NULL,
    score       REAL, -- NULL if the expander has no opinion of this option
    kept        INTEGER NOT NULL CHECK (kept IN (0, 1)),
    PRIMARY KEY (decision_id, position, node_group)
) STRICT, WITHOUT ROWID;

CREATE TABLE outcome_log (
    decision_id INTEGER PRIMARY KEY REFERENCES decision_log,
    run_id      INTEGER NOT NULL REFERENCES run_log, -- later than the decision's, after a crash
    settled_at  INTEGER NOT NULL,
    outcome     TEXT    NOT NULL CHECK (outcome IN ('done', 'failed', 'abandoned')),
    reason      TEXT    NOT NULL,
    detail      TEXT    NOT NULL
) STRICT;
CREATE INDEX outcome_by_time ON outcome_log (settled_at);

CREATE TABLE action_log (
    action_id   INTEGER PRIMARY KEY,
    decision_id INTEGER REFERENCES decision_log,
    run_id      INTEGER NOT NULL REFERENCES run_log,
    acted_at    INTEGER NOT NULL,
    action      TEXT    NOT NULL,
    subject     TEXT    NOT NULL, -- a node, a pod or an instance
    detail      TEXT    NOT NULL,
    -- The group as it was when a 'remove' was about to be sent, to settle it by after a crash.
    target_size INTEGER,
    generation  INTEGER
) STRICT;
CREATE INDEX action_by_decision ON action_log (decision_id);
CREATE INDEX miss_by_time ON action_log (acted_at) WHERE action = 'miss';

-- The present --------------------------------------------------------------------------------
-- Caches, so that a pass costs the same however long the record is. Only the triggers
-- below write to them, so appending the record to an empty file rebuilds them.

CREATE TABLE current_objects (
    role        TEXT    NOT NULL,
    api_group   TEXT    NOT NULL,
    kind        TEXT    NOT NULL,
    namespace   TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    object_id   INTEGER NOT NULL,
    uid         TEXT,
    created_at  INTEGER NOT NULL, -- when it was first seen, if it does not say
    metadata_id INTEGER NOT NULL,
    spec_id     INTEGER NOT NULL,
    status_id   INTEGER NOT NULL,
    deleting_at INTEGER,
    node        TEXT, -- out of its status, so that a look at every pod need parse no JSON
    PRIMARY KEY (role, api_group, kind, namespace, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX object_without_node ON current_objects (role, api_group, kind, node) WHERE node IS NULL;

-- Every start that a key of current_objects has ever had.
CREATE TABLE known_kinds (
    role      TEXT NOT NULL,
    api_group TEXT NOT NULL,
    kind      TEXT NOT NULL,
    PRIMARY KEY (role, api_group, kind)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER kind_appears AFTER INSERT ON object_log BEGIN
    INSERT INTO known_kinds VALUES (NEW.role, NEW.api_group, NEW.kind) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER object_is_seen AFTER INSERT ON observation_log WHEN NEW.spec_id IS NOT NULL BEGIN
    REPLACE INTO current_objects
    SELECT role, api_group, kind, namespace, name, object_id, uid,
           coalesce(created_at, (SELECT started_at FROM run_log WHERE run_id = object_log.run_id)),
           NEW.metadata_id, NEW.spec_id, NEW.status_id, NEW.deleting_at,
           (SELECT body ->> 'node' FROM document_log WHERE document_id = NEW.status_id)
    FROM object_log WHERE object_id = NEW.object_id;
END;

CREATE TRIGGER object_goes AFTER INSERT ON observation_log WHEN NEW.spec_id IS NULL BEGIN
    DELETE FROM current_objects
    WHERE (role, api_group, kind, namespace, name) =
          (SELECT role, api_group, kind, namespace, name FROM object_log
           WHERE object_id = NEW.object_id);
END;

CREATE TABLE current_findings (
    topic       TEXT    NOT NULL,
    object_id   INTEGER NOT NULL,
    document_id INTEGER NOT NULL,
    finding_id  INTEGER NOT NULL,
    first_run   INTEGER NOT NULL,
    PRIMARY KEY (topic, object_id, document_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER finding_starts AFTER INSERT ON finding_log BEGIN
    INSERT INTO current_findings
    VALUES (NEW.topic, NEW.object_id, NEW.document_id, NEW.finding_id, NEW.first_run);
END;

CREATE TRIGGER finding_ends AFTER INSERT ON finding_end_log BEGIN
    DELETE FROM current_findings
    WHERE (topic, object_id, document_id) =
          (SELECT topic, object_id, document_id FROM finding_log WHERE finding_id = NEW.finding_id);
END;

-- Live decisions that have no outcome yet.
CREATE TABLE open_decisions (decision_id INTEGER PRIMARY KEY) STRICT;

CREATE TRIGGER decision_opens AFTER INSERT ON decision_log WHEN NEW.uid IS NOT NULL BEGIN
    INSERT INTO open_decisions VALUES (NEW.decision_id);
END;

CREATE TRIGGER decision_closes AFTER INSERT ON outcome_log BEGIN
    DELETE FROM open_decisions WHERE decision_id = NEW.decision_id;
END;

-- Live removals that have neither failed nor been seen through.
CREATE TABLE open_removals (decision_id INTEGER PRIMARY KEY) STRICT;

CREATE TRIGGER removal_opens AFTER INSERT ON decision_log
WHEN NEW.uid IS NOT NULL AND NEW.instance_id IS NOT NULL BEGIN
    INSERT INTO open_removals VALUES (NEW.decision_id);
END;

CREATE TRIGGER removal_stops AFTER INSERT ON outcome_log WHEN NEW.outcome <> 'done' BEGIN
    DELETE FROM open_removals WHERE decision_id = NEW.decision_id;
END;

CREATE TRIGGER removal_ends AFTER INSERT ON action_log WHEN NEW.action IN ('confirm', 'miss') BEGIN
    DELETE FROM open_removals WHERE decision_id = NEW.decision_id;
END;

-- Notes of the program's own. Losing them costs time, and no fact ------------------------------

-- The resourceVersion up to which current_objects has each kind.
CREATE TABLE positions (
    address   INTEGER PRIMARY KEY, -- a digest of the server and the path
    version   INTEGER NOT NULL,
    listed_at INTEGER NOT NULL
) STRICT;

-- The views that the program installed, so that it replaces its own and never an auditor's.
CREATE TABLE installed_views (
    name          TEXT PRIMARY KEY,
    schema_digest TEXT NOT NULL,
    after_run     INTEGER NOT NULL -- the last run before it was installed, or 0
) STRICT, WITHOUT ROWID;

-- Guards against a slip of the hand in the sqlite3 shell --------------------------------------

CREATE TRIGGER no_update_of_document BEFORE UPDATE ON document_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_document BEFORE DELETE ON document_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_run BEFORE UPDATE ON run_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_run BEFORE DELETE ON run_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_run_end BEFORE UPDATE ON run_end_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_run_end BEFORE DELETE ON run_end_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_pass BEFORE UPDATE ON pass_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_pass BEFORE DELETE ON pass_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_reading BEFORE UPDATE ON reading_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_reading BEFORE DELETE ON reading_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_dry_plan BEFORE UPDATE ON dry_plan_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_dry_plan BEFORE DELETE ON dry_plan_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_source BEFORE UPDATE ON source_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_source BEFORE DELETE ON source_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_object BEFORE UPDATE ON object_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_object BEFORE DELETE ON object_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_observation BEFORE UPDATE ON observation_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_observation BEFORE DELETE ON observation_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_finding BEFORE UPDATE ON finding_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_finding BEFORE DELETE ON finding_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_finding_end BEFORE UPDATE ON finding_end_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_finding_end BEFORE DELETE ON finding_end_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_decision BEFORE UPDATE ON decision_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_decision BEFORE DELETE ON decision_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_expander_step BEFORE UPDATE ON expander_step_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_expander_step BEFORE DELETE ON expander_step_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_outcome BEFORE UPDATE ON outcome_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_outcome BEFORE DELETE ON outcome_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_action BEFORE UPDATE ON action_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_action BEFORE DELETE ON action_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
