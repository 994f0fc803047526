CREATE TABLE cost_totals (
    -- Kept for ever: what was spent on each UTC day, as far as its cluster state has been pruned. The
    -- command of the last prune or rewind holds a digest of all rows. See the view daily_costs.
    day            INTEGER PRIMARY KEY, -- its first second
    last_run       INTEGER NOT NULL,    -- the last pass that is counted
    watched        TEXT    NOT NULL,    -- the times that are counted, as [[start, end], ...]
    has_all_labels INTEGER NOT NULL,    -- 0 if some keys of labels were left out
    amounts        TEXT    NOT NULL     -- {dimension: {name: [cost, unpriced node-seconds]}}
) STRICT;

CREATE TRIGGER no_update_of_cost_total BEFORE UPDATE ON cost_totals
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER no_delete_of_cost_total BEFORE DELETE ON cost_totals
BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
