-- Facts beside each sentence, and what a decision is about. Older rows keep NULL in the new columns,
-- which the chain hashes only where they are set, so every earlier seal still holds.

ALTER TABLE decision_log ADD COLUMN facts TEXT;
ALTER TABLE decision_log ADD COLUMN subject_role TEXT;
ALTER TABLE decision_log ADD COLUMN subject_name TEXT;
ALTER TABLE decision_log ADD COLUMN evicts INTEGER;
ALTER TABLE decision_log ADD COLUMN follows INTEGER;
ALTER TABLE outcome_log ADD COLUMN facts TEXT;
ALTER TABLE action_log ADD COLUMN facts TEXT;

-- The round joins the key. Until now only a decision's first round was recorded.
CREATE TEMP TABLE first_rounds AS SELECT * FROM expander_step_log;
DROP TABLE expander_step_log;
CREATE TABLE expander_step_log (
    decision_id INTEGER NOT NULL REFERENCES decision_log,
    round       INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    expander    TEXT    NOT NULL,
    node_group  TEXT    NOT NULL,
    nodes       INTEGER NOT NULL,
    pods        INTEGER NOT NULL,
    score       REAL, -- NULL if the expander has no opinion of this option
    kept        INTEGER NOT NULL CHECK (kept IN (0, 1)),
    PRIMARY KEY (decision_id, round, position, node_group)
) STRICT, WITHOUT ROWID;
INSERT INTO expander_step_log
SELECT decision_id, 1, position, expander, node_group, nodes, pods, score, kept FROM first_rounds;
DROP TABLE first_rounds;

CREATE TRIGGER no_update_of_expander_step BEFORE UPDATE ON expander_step_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_expander_step BEFORE DELETE ON expander_step_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
