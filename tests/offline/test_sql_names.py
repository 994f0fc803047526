"""The build refuses SQL that misspells a name of the program's own."""
import subprocess

import pytest

from support.program import ROOT

# A query, a name that it may use, and a misspelling.
QUERIES = [
    ("SELECT 1 FROM findings WHERE topic = '{}'", "node", "nod"),
    ("SELECT config ->> '{}'", "cores-total", "cores-totl"),
    ("SELECT 1 FROM t JOIN (VALUES ('memory-total', 'a'), ('{}', 'b')) ON flag = column1",
     "cores-total", "cores-totl"),
    ("WITH t (meaning, reason) AS (VALUES ('a', 'paused'), ('b', '{}')) SELECT 1",
     "backoff", "backof"),
    ("SELECT 1 FROM json_each(config) WHERE key = '{}'", "startup-taint", "startup-tant"),
    ("SELECT 1 FROM json_each(run.config) WHERE key IN ('{}')", "startup-taint", "startup-tant"),
    ("SELECT 1 FROM json_each(config) WHERE key GLOB '{}'", "startup-*", "startp-*"),
    ("SELECT 1 FROM action_log WHERE action = '{}'", "evict", "evicted"),
    ("SELECT 1 FROM outcome_log WHERE outcome IN ('done', '{}')", "failed", "faild"),
]


def check(folder, sql):
    path = folder / "query.sql"
    path.write_text(sql + ";\n")
    return subprocess.run(["awk", "-f", ROOT / "tools/check-sql-names.awk",
                           *sorted(ROOT.glob("src/*/*.def")), path], capture_output=True, text=True)


@pytest.mark.parametrize("query, right, wrong", QUERIES)
def test_only_the_misspelling_is_refused(tmp_path, query, right, wrong):
    accepted, refused = (check(tmp_path, query.format(name)) for name in (right, wrong))
    assert (accepted.returncode, accepted.stderr) == (0, "")
    assert refused.returncode == 1 and f"'{wrong}'" in refused.stderr


def test_the_keys_of_another_document_are_not_taken_for_flags(tmp_path):
    assert check(tmp_path, "SELECT key FROM json_each(config) UNION "
                           "SELECT key FROM json_each(spec) WHERE key = 'taints'").returncode == 0
