#!/usr/bin/env python3
"""pin_interface.py PROGRAM FILE: adds to FILE the names that programs may now rely on.

It never takes one away, so tests/offline/releases notices a name that the program has lost.
"""
import re
import sys
import textwrap
from pathlib import Path

from package.help_text import read_commands
from schema_reference import public_views
from write_reference import reasons

ROOT = Path(__file__).resolve().parents[1]

Interface = dict[str, list[str]]


def current(program: str) -> Interface:
    interface = {f"command {command.name}": [spelling for flag in command.flags
                                             for spelling in flag.spellings]
                 for command in read_commands(program)}
    for view, (_, columns) in public_views().items():
        interface[f"view {view}"] = [name for names, _ in columns for name in names.split(", ")]
    interface["reasons"] = [reason.code for reason in reasons()]
    interface["reports"] = sorted(path.name for path in (ROOT / "schema" / "reports").iterdir())
    return interface


def read(path: Path) -> Interface:
    entries = re.findall(r"^(\S.*):\n((?: .*\n)*)", path.read_text(), re.MULTILINE)
    return {heading: names.split() for heading, names in entries}


def main(program: str, path: Path) -> None:
    pinned = read(path)
    for heading, names in current(program).items():
        pinned[heading] = list(dict.fromkeys(pinned.get(heading, []) + names))
    path.write_text("".join(f"{heading}:\n" + textwrap.fill(
        " ".join(names), 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
        + "\n" for heading, names in pinned.items()))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
