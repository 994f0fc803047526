"""Fail if source files depend on each other in a cycle.

Usage: check_cycles.py OBJECT...

One file depends on another if it uses a symbol that the other defines. To break a cycle, move what
its files share into a file below them. tools/check-includes orders the folders.
"""

import graphlib
import subprocess
import sys
from collections import defaultdict

# For each file: the files that it depends on, and the symbols that it uses from each.
Graph = dict[str, dict[str, list[str]]]


def read_graph(objects: list[str]) -> Graph:
    command = ["nm", "--print-file-name", "--portability", "--extern-only", *objects]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    defined_in = {}
    uses = []
    for line in listing.splitlines():
        file, _, entry = line.partition(": ")
        symbol, kind = entry.split()[:2]
        if kind == "U":
            uses.append((file, symbol))
        else:
            defined_in[symbol] = file
    graph: Graph = defaultdict(lambda: defaultdict(list))
    for file, symbol in uses:
        if symbol in defined_in:
            graph[file][defined_in[symbol]].append(symbol)
    return graph


def find_cycle(graph: Graph) -> list[tuple[str, str]]:
    """The edges of one cycle, each as (user, used), or none."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        files = error.args[1][::-1]
        return list(zip(files, files[1:]))
    return []


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    graph = read_graph(sys.argv[1:])
    status = 0
    while cycle := find_cycle(graph):
        status = 1
        print("These files depend on each other in a cycle:", file=sys.stderr)
        for user, used in cycle:
            print(f"  {user} uses {', '.join(graph[user][used])} from {used}", file=sys.stderr)
        # Drop the thinnest edge, to find the cycles that are left without it.
        user, used = min(cycle, key=lambda edge: len(graph[edge[0]][edge[1]]))
        del graph[user][used]
    return status


if __name__ == "__main__":
    sys.exit(main())
