CREATE TABLE file_growth (
    -- Working data: how much of the file was in use after the first run of each hour of the last week.
    noted_at   INTEGER PRIMARY KEY,
    used_bytes INTEGER NOT NULL
) STRICT;

-- No later document can have lost its last use in that prune. NULL if it is not known.
ALTER TABLE unfinished_prune ADD COLUMN last_document INTEGER;

-- Each prune is a command, and each pass looks for the few that are pauses.
CREATE INDEX command_by_name ON command_log (command);

CREATE TABLE standing_plan (
    -- Working data: has a row while the last plan does nothing, and would come out the same again.
    -- Passes then record what they observe, and skip planning.
    planned_run   INTEGER PRIMARY KEY,
    last_run      INTEGER NOT NULL, -- the last pass for which it stood
    expires_at    INTEGER NOT NULL,
    reads_budgets INTEGER NOT NULL  -- 1 if it rests on a PodDisruptionBudget
) STRICT;
