-- Right-sizing. Amounts are millicores or bytes.

-- Admissions, which are part of the record ---------------------------------------------------

-- A step that changed a value, or would have.
CREATE TABLE admission_log (
    admission_id  INTEGER PRIMARY KEY,
    admitted_at   INTEGER NOT NULL,
    review        TEXT    NOT NULL, -- the UID of the request
    namespace     TEXT    NOT NULL,
    pod           TEXT    NOT NULL, -- its generateName, if it had no name yet
    is_named      INTEGER NOT NULL,
    workload      TEXT    NOT NULL,
    container     TEXT    NOT NULL,
    step          INTEGER NOT NULL,
    resource      TEXT    NOT NULL,
    field         TEXT    NOT NULL,
    old_value     INTEGER,          -- NULL for unset, like the next
    new_value     INTEGER,
    applied       INTEGER NOT NULL,
    reason        TEXT    NOT NULL,
    detail        TEXT    NOT NULL
) STRICT;
CREATE INDEX admission_by_pod ON admission_log (namespace, pod);
CREATE INDEX escalation_by_workload ON admission_log (workload, container, resource, admitted_at)
WHERE step = 3 AND applied;

-- Rows that the webhook gave up on, noted once it could write again.
CREATE TABLE admission_loss_log (
    loss_id  INTEGER PRIMARY KEY,
    noted_at INTEGER NOT NULL,
    lost     INTEGER NOT NULL,
    cause    TEXT    NOT NULL
) STRICT;

CREATE TRIGGER no_update_of_admission BEFORE UPDATE ON admission_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_admission BEFORE DELETE ON admission_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_update_of_admission_loss BEFORE UPDATE ON admission_loss_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_admission_loss BEFORE DELETE ON admission_loss_log
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;

-- Working data, outside the chain. The planner reads none of it ------------------------------

-- The use of one resource by one container of a workload.
CREATE TABLE usage_series (
    series_id      INTEGER PRIMARY KEY,
    keyed_by       TEXT    NOT NULL, -- the keys of --workload-label, sorted; '' for owners
    namespace      TEXT    NOT NULL, -- '' for a workload that labels name
    workload       TEXT    NOT NULL,
    container      TEXT    NOT NULL,
    resource       TEXT    NOT NULL,
    is_guessed     INTEGER NOT NULL, -- only the names of its pods say what the workload is
    last_at        INTEGER NOT NULL, -- of the newest sample, or 0

    -- As kube-state-metrics had them at that time.
    request        INTEGER,
    limit_         INTEGER,
    pods           INTEGER NOT NULL,

    troubled_at    INTEGER NOT NULL, -- the last OOM kill or throttling, or 0
    scarred_at     INTEGER NOT NULL, -- when a container last showed a kill of unknown age, or 0
    level          INTEGER NOT NULL DEFAULT 0,
    level_since    INTEGER NOT NULL DEFAULT 0,

    -- The sum of its weeks, which is made again at the end of a collection if it is stale.
    is_stale       INTEGER NOT NULL DEFAULT 1,
    samples        INTEGER NOT NULL DEFAULT 0,
    p80            INTEGER,
    peak           INTEGER,
    bins           TEXT    NOT NULL DEFAULT '{}', -- {"upper bound": samples}
    UNIQUE (keyed_by, namespace, workload, container, resource)
) STRICT;
CREATE INDEX stale_series ON usage_series (series_id) WHERE is_stale;

CREATE TABLE usage_weeks (
    series_id INTEGER NOT NULL REFERENCES usage_series ON DELETE CASCADE,
    starts_at INTEGER NOT NULL,
    bins      TEXT    NOT NULL,
    PRIMARY KEY (series_id, starts_at)
) STRICT;

-- The times whose samples are in usage_weeks. Ranges of one key neither touch nor overlap.
CREATE TABLE usage_ranges (
    keyed_by  TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    starts_at INTEGER NOT NULL,
    ends_at   INTEGER NOT NULL, -- the first time that is not covered
    PRIMARY KEY (keyed_by, source, starts_at)
) STRICT, WITHOUT ROWID;

-- The ReplicaSets and Jobs whose owner is not the one that their name suggests.
CREATE TABLE usage_owners (
    namespace  TEXT    NOT NULL,
    kind       TEXT    NOT NULL,
    name       TEXT    NOT NULL,
    owner_kind TEXT    NOT NULL, -- '' if it has none, like the next
    owner_name TEXT    NOT NULL,
    seen_at    INTEGER NOT NULL,
    PRIMARY KEY (namespace, kind, name)
) STRICT, WITHOUT ROWID;

-- What the pods of the latest pass ask for.
CREATE TABLE usage_requests (
    series_id INTEGER PRIMARY KEY REFERENCES usage_series ON DELETE CASCADE,
    request   INTEGER,
    limit_    INTEGER,
    pods      INTEGER NOT NULL
) STRICT;

CREATE TABLE usage_edition (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    edition  INTEGER NOT NULL, -- counts collections, so that the webhook knows when to read again
    writes   INTEGER NOT NULL  -- counts their commits, so that one of them notices another
) STRICT;
INSERT INTO usage_edition VALUES (1, 0, 0);

-- The flags under which pods are being admitted, so that a pass can tell what a new pod will get.
CREATE TABLE sizing_policies (
    command TEXT    PRIMARY KEY CHECK (command IN ('webhook', 'admit')),
    policy  TEXT    NOT NULL,
    seen_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
