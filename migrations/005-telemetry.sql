-- Notes for Events, the status ConfigMap and metrics. They are updated in place, lie outside the
-- hash chain, and are read by no plan.

-- How much of the record has been counted and announced. In a file that is upgraded, that is all
-- that came before.
CREATE TABLE telemetry_progress (
    only_row  INTEGER PRIMARY KEY CHECK (only_row = 1),
    run_id    INTEGER NOT NULL,
    action_id INTEGER NOT NULL,
    -- The Events' share of the rate limit: so many could be sent at that time.
    allowance    REAL    NOT NULL,
    allowance_at INTEGER NOT NULL
) STRICT;
INSERT INTO telemetry_progress
VALUES (1, coalesce((SELECT max(run_id) FROM run_log), 0),
        coalesce((SELECT max(action_id) FROM action_log), 0), 0, 0);

CREATE TABLE metric_samples (
    name       TEXT    NOT NULL, -- without its prefix
    labels     TEXT    NOT NULL, -- JSON
    value      REAL    NOT NULL,
    is_lasting INTEGER NOT NULL, -- or else it is of the last pass, and the next replaces it
    PRIMARY KEY (name, labels)
) STRICT, WITHOUT ROWID;
INSERT INTO metric_samples
SELECT 'last_activity', '{"activity":"mainSuccessful"}', finished_at, 1
FROM run_end_log WHERE status = 'ok' ORDER BY run_id DESC LIMIT 1;

-- A histogram.
CREATE TABLE pass_durations (
    bucket   INTEGER PRIMARY KEY,
    passes   INTEGER NOT NULL,
    total_ms INTEGER NOT NULL
) STRICT;

-- How each group stood when the last pass ended, and under the name '' the whole cluster.
CREATE TABLE standings (
    node_group        TEXT PRIMARY KEY,
    min_size          INTEGER NOT NULL,
    max_size          INTEGER NOT NULL,
    target_size       INTEGER NOT NULL,
    nodes             TEXT    NOT NULL, -- JSON: how many are in each state
    candidates        INTEGER NOT NULL,
    backoff_code      TEXT,
    backoff_detail    TEXT,
    probed_at         INTEGER NOT NULL,
    health            TEXT    NOT NULL,
    health_since      INTEGER NOT NULL,
    scale_up          TEXT    NOT NULL,
    scale_up_since    INTEGER NOT NULL,
    scale_down        TEXT    NOT NULL,
    scale_down_since  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE unsent_events (
    event_id    INTEGER PRIMARY KEY,
    happened_at INTEGER NOT NULL,
    object_id   INTEGER NOT NULL, -- 0 for the status ConfigMap
    type        TEXT    NOT NULL,
    reason      TEXT    NOT NULL,
    message     TEXT    NOT NULL
) STRICT;

-- The last Event about each thing that goes on being so, such as a pod that no group can help.
CREATE TABLE announced_conditions (
    object_id    INTEGER NOT NULL,
    reason       TEXT    NOT NULL,
    message      TEXT    NOT NULL,
    announced_at INTEGER NOT NULL,
    PRIMARY KEY (object_id, reason)
) STRICT, WITHOUT ROWID;
