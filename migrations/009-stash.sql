-- src/store/stash.h says how the stash is used.

CREATE TABLE stashed_pass (
    -- Cache: the last live pass, while dry runs follow it. The next live pass starts from the caches
    -- as that one left them, which are called the stash. It is empty at any other time.
    run_id INTEGER PRIMARY KEY
) STRICT;

CREATE TABLE stashed_objects (
    -- Cache: current_objects as of stashed_pass.
    role        TEXT    NOT NULL,
    api_group   TEXT    NOT NULL,
    kind        TEXT    NOT NULL,
    namespace   TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    object_id   INTEGER NOT NULL,
    uid         TEXT,
    created_at  INTEGER NOT NULL,
    metadata_id INTEGER NOT NULL,
    spec_id     INTEGER NOT NULL,
    status_id   INTEGER NOT NULL,
    deleting_at INTEGER,
    node        TEXT,
    PRIMARY KEY (role, api_group, kind, namespace, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE stashed_findings (
    -- Cache: current_findings as of stashed_pass.
    topic       TEXT    NOT NULL,
    object_id   INTEGER NOT NULL,
    document_id INTEGER NOT NULL,
    finding_id  INTEGER PRIMARY KEY,
    first_run   INTEGER NOT NULL
) STRICT;

CREATE TABLE resumption_log (
    -- Each row is a finding that a dry run ended, and that the next live pass stated again.
    finding_id INTEGER PRIMARY KEY REFERENCES finding_log, -- the new statement
    run_id     INTEGER NOT NULL REFERENCES pass_log,       -- that live pass
    since_run  INTEGER NOT NULL -- from which live passes have held it without a break
) STRICT;
CREATE INDEX resumption_by_run ON resumption_log (run_id);

CREATE TRIGGER finding_resumes AFTER INSERT ON resumption_log BEGIN
    UPDATE current_findings SET first_run = NEW.since_run
    WHERE (topic, object_id, document_id) =
          (SELECT topic, object_id, document_id FROM finding_log WHERE finding_id = NEW.finding_id);
END;

CREATE TRIGGER no_update_of_resumption BEFORE UPDATE ON resumption_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_resumption BEFORE DELETE ON resumption_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;

CREATE TABLE prune_before_stash (
    -- How far the file had been pruned at this upgrade. Those prunes kept no rows for the stash.
    through_run INTEGER PRIMARY KEY
) STRICT;
INSERT INTO prune_before_stash
SELECT last_position FROM seal_log WHERE is_checkpoint AND stream = 'state' ORDER BY 1 DESC LIMIT 1;

-- A file may be upgraded with dry runs after its last live pass.
INSERT INTO stashed_pass
SELECT run_id
FROM (SELECT max(run_id) AS run_id FROM pass_log JOIN run_log USING (run_id) WHERE mode = 'live')
WHERE run_id < (SELECT max(run_id) FROM pass_log)
  AND run_id >= (SELECT coalesce(max(through_run), 0) FROM prune_before_stash);

INSERT INTO stashed_objects
SELECT role, api_group, kind, namespace, name, object_id, uid,
       coalesce(created_at, (SELECT started_at FROM run_log WHERE run_id = born.run_id)),
       metadata_id, spec_id, status_id, deleting_at,
       (SELECT body ->> 'node' FROM document_log WHERE document_id = status_id)
FROM (SELECT object_id, metadata_id, spec_id, status_id, deleting_at, max(run_id)
      FROM observation_log WHERE run_id <= (SELECT run_id FROM stashed_pass) GROUP BY object_id)
CROSS JOIN object_log AS born USING (object_id)
WHERE spec_id IS NOT NULL;

INSERT INTO stashed_findings
SELECT topic, object_id, document_id, finding_id, first_run
FROM stashed_pass CROSS JOIN finding_log LEFT JOIN finding_end_log USING (finding_id)
WHERE first_run <= run_id AND coalesce(ending_run > run_id, 1);
