-- Fixed estimates for SQLite's query planner, as of a large cluster with a long record. Without
-- them it assumes that there are about ten nodes, and joins them in quadratic time.

ANALYZE sqlite_schema;
DELETE FROM sqlite_stat1;
INSERT INTO sqlite_stat1 (tbl, idx, stat)
VALUES ('current_objects', 'current_objects', '100000 5000 5000 5000 1000 1'),
       ('current_objects', 'object_without_node', '10000 100 100 100 100'),
       ('current_findings', 'current_findings', '20000 5000 2 1'),
       ('finding_log', 'finding_by_subject', '1000000 100000 3');
ANALYZE sqlite_schema;
