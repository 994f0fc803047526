-- Notes of the program's own, outside the chain.

CREATE TABLE lease_sighting (
    -- Another's Lease as it was last seen, so that passes from cron can tell how long it has stood.
    only_row    INTEGER PRIMARY KEY CHECK (only_row = 1),
    digest      INTEGER NOT NULL, -- of its resourceVersion and its spec
    seen_at     INTEGER NOT NULL, -- when it was first seen so, by this machine's clock
    server_date INTEGER NOT NULL  -- the same by the API server's clock, or 0 if it did not say
) STRICT;
