"""Runs `simulate` on a described cluster, or on a record."""
import json

from support.objects import expand, merge, time_at
from support.program import Plimsoll
from support.sample import as_list

HEADER = "workload,start,end,duration,count,cpu,memory,gpu\n"


def priced(price=1, **group):
    """A group of nodes with 4 CPUs and 16Gi."""
    return merge({"annotations": {"plimsoll.io/hourly-price": str(price)}}, group)


EMPTY = {"groups": {"a": priced()}}


def answer(plimsoll, *flags):
    return json.loads(plimsoll.run("simulate", "--output=json", *flags).stdout)


def snapshot_flags(plimsoll, cluster, *rows, seconds="2h"):
    """`rows` are those of a workload file."""
    (plimsoll.folder / "cluster.json").write_text(json.dumps(as_list(expand(cluster))))
    (plimsoll.folder / "load.csv").write_text(HEADER + "\n".join(rows))
    return ["--from=cluster.json", f"--now={time_at(0)}", f"--for={seconds}", "--burst-wait=0s",
            *["--workload=load.csv"] * bool(rows)]


def simulate(plimsoll, cluster, *words, seconds="2h"):
    """Takes rows and flags. Returns the figures, and keeps the record as the database."""
    flags = [word for word in words if word.startswith("--")]
    rows = [word for word in words if not word.startswith("--")]
    return answer(plimsoll, *snapshot_flags(plimsoll, cluster, *rows, seconds=seconds), *flags,
                  f"--out={plimsoll.db}")["simulated"]


def kept(plimsoll, *flags):
    """Simulates the program's database. Returns the answer, and a program on the new record."""
    other = Plimsoll(plimsoll.folder, plimsoll.program)
    other.db = plimsoll.folder / "kept.db"
    other.env["PLIMSOLL_DB"] = str(other.db)
    return answer(plimsoll, *flags, f"--out={other.db}"), other


def pods_by_node(plimsoll, prefix):
    """How many are on each node at the end, the most first."""
    return [count for count, in plimsoll.rows(
        "SELECT count(*) FROM pods WHERE name GLOB ? AND node IS NOT NULL GROUP BY node "
        "ORDER BY 1 DESC", prefix + "*")]


def pick(figures, names):
    return tuple(figures[name] for name in names.split())
