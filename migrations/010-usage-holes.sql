CREATE TABLE usage_holes (
    -- Working data: times within usage_ranges that had samples of one resource, and none of this one.
    keyed_by  TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    resource  TEXT    NOT NULL,
    starts_at INTEGER NOT NULL,
    ends_at   INTEGER NOT NULL, -- within the same week
    asked_at  INTEGER,          -- when it was last asked for again; NULL if it has yet to be
    PRIMARY KEY (keyed_by, source, resource, starts_at)
) STRICT, WITHOUT ROWID;
