-- The hash chain over the record, operators' commands, and how full each group was.

-- What an operator did with the program, and what it did by itself to the file.
CREATE TABLE command_log (
    command_id INTEGER PRIMARY KEY,
    issued_at  INTEGER NOT NULL,
    after_run  INTEGER NOT NULL, -- the latest pass at the time, or 0; every later one obeys it
    user       TEXT    NOT NULL,
    command    TEXT    NOT NULL,
    node_group TEXT,
    reason     TEXT,
    options    TEXT    NOT NULL  -- JSON
) STRICT;

-- A row when a group's figures change, and one of NULLs when it goes. These change too often to be
-- findings, each of which would need a document.
CREATE TABLE size_log (
    run_id             INTEGER NOT NULL REFERENCES pass_log,
    name_id            INTEGER NOT NULL REFERENCES document_log, -- the group's ID, as a JSON string
    target_size        INTEGER,
    nodes              INTEGER,
    ready              INTEGER,
    cpu_allocatable    INTEGER,
    cpu_requested      INTEGER,
    memory_allocatable INTEGER,
    memory_requested   INTEGER,
    PRIMARY KEY (run_id, name_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE current_sizes (name_id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL) STRICT;

CREATE TRIGGER size_changes AFTER INSERT ON size_log BEGIN
    DELETE FROM current_sizes WHERE name_id = NEW.name_id;
    INSERT INTO current_sizes SELECT NEW.name_id, NEW.run_id WHERE NEW.nodes IS NOT NULL;
END;

CREATE INDEX node_by_name ON object_log (name) WHERE role = 'node';

-- The chain ----------------------------------------------------------------------------------
-- src/store/chain.h says how it is made.

CREATE TABLE seal_log (
    seal_id       INTEGER PRIMARY KEY,
    stream        TEXT    NOT NULL,
    last_position INTEGER NOT NULL,
    is_checkpoint INTEGER NOT NULL, -- it covers all that a prune left of its stream, up to there
    digest        BLOB    NOT NULL
) STRICT;
CREATE INDEX checkpoints ON seal_log (stream) WHERE is_checkpoint;

-- Two bytes of each sealed row's hash. They prove nothing, and serve to say which row is wrong.
CREATE TABLE seal_tags (
    seal_id INTEGER PRIMARY KEY REFERENCES seal_log,
    tags    BLOB NOT NULL
) STRICT;

CREATE TABLE chain_head (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    seal_id  INTEGER NOT NULL,
    link     BLOB    NOT NULL
) STRICT;
INSERT INTO chain_head VALUES (1, 0, zeroblob(32));

-- The highest numbers that a prune may have deleted. To use one again would put a new row on its list.
CREATE TABLE spent_numbers (
    only_row   INTEGER PRIMARY KEY CHECK (only_row = 1),
    finding_id INTEGER NOT NULL,
    object_id  INTEGER NOT NULL
) STRICT;
INSERT INTO spent_numbers VALUES (1, 0, 0);

-- Has a row from when a prune seals its checkpoint until it has deleted all that it leaves out.
CREATE TABLE unfinished_prune (only_row INTEGER PRIMARY KEY CHECK (only_row = 1)) STRICT;

CREATE TRIGGER no_update_of_command BEFORE UPDATE ON command_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_command BEFORE DELETE ON command_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_size BEFORE UPDATE ON size_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_size BEFORE DELETE ON size_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_seal BEFORE UPDATE ON seal_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_seal BEFORE DELETE ON seal_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
