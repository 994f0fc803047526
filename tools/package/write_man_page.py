"""Prints plimsoll.1, with the commands and flags of the program.

    python3 -m package.write_man_page PROGRAM
"""
import re
import sys
from itertools import groupby
from pathlib import Path

from package.help_text import Command, Flag, output_of, read_commands

TEMPLATE = Path(__file__).with_name("plimsoll.1.in")


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("~", r"\(ti")
    return re.sub(r"^(?=[.'])", r"\\&", escaped)


def describe_flag(flag: Flag) -> str:
    names = ", ".join(rf"\fB{roff(spelling)}\fR" for spelling in flag.spellings)
    value = rf" \fI{roff(flag.value)}\fR" if flag.value else ""
    notes = f" {roff(flag.notes)}" if flag.notes else ""
    return f".TP\n{names}{value}{notes}\n{roff(flag.help)}\n"


def refer_to(command: Command, shared: list[Flag], common: list[Flag]) -> str:
    missing = [flag for flag in command.flags if flag not in shared + common]
    listed = ", ".join(roff(f"--{flag.name}") for flag in min(shared, missing, key=len))
    name = rf"\fB{command.name}\fR"
    if len(shared) <= len(missing):
        return f".PP\nAs for {name}: {listed}.\n"
    return f".PP\nIt takes the flags of {name}{f', except {listed}' if missing else ''}.\n"


def describe_command(command: Command, earlier: list[Command], common: list[Flag]) -> str:
    """Flags that an earlier command has too are described there only."""
    text = f".SS {roff(f'{command.name} {command.arguments}'.strip())}\n{roff(command.summary)}\n"
    left = [flag for flag in command.flags if flag not in common]
    for other in earlier:
        if shared := [flag for flag in left if flag in other.flags]:
            text += refer_to(other, shared, common)
            left = [flag for flag in left if flag not in shared]
    sections = [(title, list(flags)) for title, flags in groupby(left, lambda flag: flag.section)]
    for title, flags in sections:
        if len(sections) > 1:
            text += f".PP\n.I {roff(title)}\n"
        text += "".join(map(describe_flag, flags))
    return text


def man_page(program: str) -> str:
    commands = read_commands(program)
    common = [flag for flag in commands[0].flags if all(flag in each.flags for each in commands)]
    return TEMPLATE.read_text().format(
        version=output_of(program, "--version").strip(),
        common_flags="".join(map(describe_flag, common)).rstrip(),
        commands="".join(describe_command(command, commands[:index], common)
                         for index, command in enumerate(commands)).rstrip())


if __name__ == "__main__":
    print(man_page(*sys.argv[1:]), end="")
