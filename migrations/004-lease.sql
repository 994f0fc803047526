-- Notes of the program's own, outside the chain.

-- Who this file is to the cluster's Lease. src/pass/tenure.h says how the claims are used.
CREATE TABLE lease_holder (
    only_row   INTEGER PRIMARY KEY CHECK (only_row = 1),
    identity   TEXT, -- NULL until it first asks for the Lease
    claim      TEXT, -- that the Lease bore then
    next_claim TEXT, -- that it was about to write
    -- It acted before there was a Lease, so its role may lack the permission.
    predates_lease INTEGER NOT NULL
) STRICT;
INSERT INTO lease_holder
VALUES (1, NULL, NULL, NULL,
        EXISTS (SELECT 1 FROM pass_log JOIN run_log USING (run_id) WHERE mode = 'live'));
