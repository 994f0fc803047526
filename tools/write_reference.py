#!/usr/bin/env python3
"""write_reference.py PROGRAM FOLDER: writes the manual's pages that come from the source."""
import re
import subprocess
import sys
from pathlib import Path

REASONS = Path(__file__).resolve().parents[1] / "src" / "model" / "reasons.def"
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
    page = NOTICE.format("src/model/reasons.def") + "# Reason codes\n\n"
    page += "A code is listed once, and may also appear under a later or earlier heading.\n"
    entries = r'^SECTION\("(.*)"\)$|^REASON\(\w+, "(.*?)", "(.*)"\)$'
    for title, code, meaning in re.findall(entries, REASONS.read_text(), re.MULTILINE):
        meaning = re.sub(r"--[a-z-]+", r"`\g<0>`", meaning)
        page += f"\n## {title}\n\n|Code|Meaning|\n|-|-|\n" if title else f"|`{code}`|{meaning}|\n"
    return page


def main(program: str, folder: str) -> None:
    Path(folder, "commands.md").write_text(commands_page(program))
    Path(folder, "reasons.md").write_text(reasons_page())


if __name__ == "__main__":
    main(*sys.argv[1:])
