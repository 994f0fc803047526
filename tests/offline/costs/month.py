"""A month of 200 nodes and 190,000 pods, each with its own Job. It is made by SQL, and so has no
valid chain."""
from costs.bills import at_price
from record.days import tamper
from support.objects import expand, time_at

PODS, PASSES, NODES, MINUTES = 190_000, 43_200, 200, 45

# Pod n starts to wait in one pass, is bound in the next, is ready in the third, and later ends.
SCRIPT = """
CREATE TEMP TABLE numbers AS
WITH RECURSIVE counter (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < {pods} - 1)
SELECT n, 2 + n * ({passes} - 60) / {pods} AS run FROM counter;
INSERT INTO run_log SELECT n + 1, started_at + 60 * n, mode, version, config_id
FROM run_log, numbers WHERE n BETWEEN 1 AND {passes} - 1;
INSERT INTO pass_log SELECT run_id, 0 FROM run_log WHERE run_id > 1;
INSERT INTO size_log SELECT run, name_id, target_size, nodes, ready, cpu_allocatable, run, 1, 1
FROM size_log, (SELECT DISTINCT run FROM numbers);
INSERT INTO document_log
SELECT 1000000 + n, n, json_object(
    'job_uid', 'uid-' || n, 'labels', json_object('team', 'team-' || (n % 12), 'build', 'b' || n),
    'owner', json_object('kind', 'Job', 'name', 'build-' || n)) FROM numbers
UNION ALL SELECT 2000000 + n, n, json_object('node', 'n' || (n / 2), 'ready', n % 2)
FROM numbers WHERE n < 2 * {nodes}
UNION ALL VALUES (3000000, 0, '{{}}'),
                 (3000001, 0, '{{"requests":{{"cpu":1000,"memory":4294967296}}}}');
INSERT INTO object_log
SELECT 1000000 + n, run, 'pod', '', 'Pod', 'ci-' || (n % 40), 'build-' || n || '-x2v4b', NULL, NULL
FROM numbers UNION ALL
SELECT 2000000 + n, run, 'controller', 'batch', 'Job', 'ci-' || (n % 40), 'build-' || n, NULL, NULL
FROM numbers;
DROP TRIGGER object_is_seen;
DROP TRIGGER object_goes;
INSERT INTO observation_log
SELECT run + column1, 1000000 + n, 1000000 + n, 3000001,
       iif(column1, 2000000 + 2 * (n % {nodes}) + column1 - 1, 3000000), NULL
FROM numbers, (VALUES (0), (1), (2))
UNION ALL SELECT run, 2000000 + n, 3000000, 3000000, 3000000, NULL FROM numbers
UNION ALL SELECT run + 1 + {minutes}, column1 + n, NULL, NULL, NULL, NULL
FROM numbers, (VALUES (1000000), (2000000))
ORDER BY 1, 2;
"""


def make_month(plimsoll):
    """Each node costs 1 an hour, and each pod takes a quarter of one."""
    groups = {f"g{group}": at_price(1) | {"max": NODES, "nodes": {
        f"n{node}": {} for node in range(group, NODES, 4)}} for group in range(4)}
    plimsoll.reconcile_snapshot(expand({"groups": groups}), now=time_at(0))
    tamper(plimsoll.db, SCRIPT.format(pods=PODS, passes=PASSES, nodes=NODES, minutes=MINUTES))
