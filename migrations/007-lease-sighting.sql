-- Every file now needs the Lease to act, so predates_lease goes. SQLite's DROP COLUMN fails on the
-- comment before that column.
CREATE TEMP TABLE old_lease_holder AS SELECT only_row, identity, claim, next_claim FROM lease_holder;
DROP TABLE lease_holder;
CREATE TABLE lease_holder (
    -- Working data: the identity under which this file holds the cluster's Lease.
    only_row   INTEGER PRIMARY KEY CHECK (only_row = 1),
    identity   TEXT, -- NULL until it first asks for the Lease
    claim      TEXT, -- the token that the Lease had then
    next_claim TEXT  -- the token that it was about to write
) STRICT;
INSERT INTO lease_holder SELECT * FROM old_lease_holder;
DROP TABLE old_lease_holder;

CREATE TABLE lease_sighting (
    -- Working data: another holder's Lease as it was last seen, so that passes from cron can tell for
    -- how long it has not been renewed.
    only_row    INTEGER PRIMARY KEY CHECK (only_row = 1),
    digest      INTEGER NOT NULL, -- of its resourceVersion and its spec
    seen_at     INTEGER NOT NULL, -- when it was first seen so, by this machine's clock
    server_date INTEGER NOT NULL  -- the same by the API server's clock, or 0 if it did not say
) STRICT;
