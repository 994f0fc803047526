#!/usr/bin/env python3
"""write_reference.py PROGRAM FOLDER: writes the manual's pages that come from the source."""
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
REASONS = [ROOT / "src" / folder / "reasons.def" for folder in ("model", "rightsize")]
REMEDIES = ROOT / "src" / "explain" / "remedies.def"
UPSTREAM_FLAGS = ROOT / "src" / "cli" / "upstream_flags.def"
NOTICE = "<!-- Written by `make docs`. Edit {} instead. -->\n\n"


def help_of(program: str, *words: str) -> str:
    return subprocess.run([program, *words, "--help"], check=True, text=True,
                          capture_output=True).stdout


def commands_page(program: str) -> str:
    overview = help_of(program)
    page = NOTICE.format("src/cli/flags.def") + f"# Commands\n\n```text\n{overview}```\n"
    for command in re.findall(r"^  (\w+) ", overview, re.MULTILINE):
        page += f"\n## {command}\n\n```text\n{help_of(program, command)}```\n"
    return page


def reasons_page() -> str:
    page = NOTICE.format("src/model/reasons.def or src/explain/remedies.def") + "# Reason codes\n\n"
    page += "A code is listed once, and may also appear under a later or earlier heading.\n"
    entries = r'^SECTION\("(.*)"\)$|^REASON\((\w+), "(.*?)", "(.*)"\)$'
    remedies = dict(re.findall(r'^REMEDY\((\w+), "(.*)"\)$', REMEDIES.read_text(), re.MULTILINE))
    definitions = "".join(path.read_text() for path in REASONS)
    for title, constant, code, meaning in re.findall(entries, definitions, re.MULTILINE):
        cells = re.sub(r"--[a-z-]+", r"`\g<0>`", f"{meaning}|{remedies.get(constant, '')}")
        page += (f"\n## {title}\n\n|Code|Meaning|What would change it|\n|-|-|-|\n" if title
                 else f"|`{code}`|{cells}|\n")
    return page


def public_views() -> dict[str, tuple[str, list[tuple[str, str]]]]:
    """The summary and the columns of each view whose comment starts with "Public:"."""
    views = {}
    for path in sorted((ROOT / "schema").glob("*.sql")):
        text = path.read_text().replace("\n--     ", " ")
        for summary, columns, name in re.findall(
                r"^-- Public: (.*)\n((?:--   .*\n)+)CREATE VIEW (\w+)", text, re.MULTILINE):
            views[name] = summary, re.findall(r"--   (.*?): (.*)", columns)
    return views


def views_page() -> str:
    page = NOTICE.format("schema/*.sql") + "# Views\n\n"
    page += ("These columns keep their names and meanings. [Auditing](auditing.md) says how to "
             "read them.\n")
    for name, (summary, columns) in sorted(public_views().items()):
        page += f"\n## {name}\n\n{summary}\n\n|Column|Meaning|\n|-|-|\n"
        page += "".join(f"|`{column}`|{meaning}|\n" for column, meaning in columns)
    return page


class UpstreamRow(NamedTuple):
    name: str
    rest: list[str]  # the row's other arguments
    reason: str


def upstream_rows(kind: str) -> list[UpstreamRow]:
    rows, reason = [], ""
    for macro, first, rest in re.findall(r'^([A-Z]+)\("([^"]*)"(.*)\)$', UPSTREAM_FLAGS.read_text(),
                                         re.MULTILINE):
        if macro == "BECAUSE":
            reason = first[0].upper() + first[1:]
        elif macro == kind:
            rows.append(UpstreamRow(first, [part.strip('"') for part in rest.split(", ")[1:]],
                                    reason))
    return rows


UPSTREAM_PAGE = """\
# The flags of Cluster Autoscaler

These are all that it has had from 1.13 to 1.36, with those of OpenShift's builds. `run`,
`reconcile` and `doctor` know each one. [Upstream](upstream.md) has the syntax, and what else
differs.

## Refused

Ignoring one of these would change decisions, so any value but the one shown exits 2.

|Flag|Accepted as|Why|
|-|-|-|
{refused}

So it is with these keys of `--feature-gates`. Other keys are ignored.

|Gate|Accepted as|Why|
|-|-|-|
{gates}

## Ignored

Their values are checked, and the first pass with them warns.

|Flags|Why that is harmless|
|-|-|
{ignored}

## Implemented

[Commands](commands.md#reconcile) describes them.

{implemented}

|Flag|Sets|Why|
|-|-|-|
{aliases}
"""


def upstream_page() -> str:
    def refusals(kind: str, dashes: str) -> str:
        return "\n".join(f"|`{dashes}{row.name}`|{f'`{row.rest[-1]}`' if row.rest[-1] else 'empty'}"
                         f"|{row.reason}|" for row in upstream_rows(kind))

    return NOTICE.format("src/cli/upstream_flags.def") + UPSTREAM_PAGE.format(
        refused=refusals("REFUSED", "--"), gates=refusals("GATE", ""),
        ignored="\n".join(f"|{', '.join(f'`--{row.name}`' for row in rows)}|{reason}|"
                          for reason, rows
                          in groupby(upstream_rows("IGNORED"), lambda row: row.reason)),
        implemented=",\n".join(f"`--{row.name}`" for row in upstream_rows("IMPLEMENTED")),
        aliases="\n".join(f"|`--{row.name}=X`|`--{row.rest[0]}=X{row.rest[1]}`|{row.reason}|"
                          for row in upstream_rows("ALIAS")))


def main(program: str, folder: str) -> None:
    Path(folder, "commands.md").write_text(commands_page(program))
    Path(folder, "reasons.md").write_text(reasons_page())
    Path(folder, "upstream-flags.md").write_text(upstream_page())
    Path(folder, "views.md").write_text(views_page())


if __name__ == "__main__":
    main(*sys.argv[1:])
