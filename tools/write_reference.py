#!/usr/bin/env python3
"""write_reference.py PROGRAM FOLDER: writes the manual's pages that come from the source."""
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REASONS = [ROOT / "src" / folder / "reasons.def" for folder in ("model", "rightsize")]
REMEDIES = ROOT / "src" / "explain" / "remedies.def"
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


def main(program: str, folder: str) -> None:
    Path(folder, "commands.md").write_text(commands_page(program))
    Path(folder, "reasons.md").write_text(reasons_page())
    Path(folder, "views.md").write_text(views_page())


if __name__ == "__main__":
    main(*sys.argv[1:])
