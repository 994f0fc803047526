"""The program's commands and flags, read back from its --help."""
import re
import subprocess
from dataclasses import dataclass, field

FLAG = re.compile(r"^(?:(?P<section>\S.*):\n)?"
                  r"  (?:-(?P<letter>\w), )?--(?P<name>\S+)(?: (?P<value>\S+))?"
                  r"(?:  (?P<notes>.*))?\n"
                  r"      (?P<help>.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Flag:
    name: str
    letter: str | None
    value: str | None  # what its value is called; None for a switch
    notes: str | None  # its default, and whether it may be repeated
    help: str
    section: str = field(compare=False)

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]


@dataclass(frozen=True)
class Command:
    name: str
    arguments: str
    summary: str
    flags: list[Flag]


def output_of(program: str, *words: str) -> str:
    return subprocess.run([program, *words], check=True, text=True, capture_output=True).stdout


def read_command(program: str, name: str, summary: str) -> Command:
    text = output_of(program, name, "--help")
    flags, section = [], ""
    for row in FLAG.finditer(text):
        section = row["section"] or section
        flags.append(Flag(row["name"], row["letter"], row["value"], row["notes"], row["help"],
                          section))
    return Command(name, text.splitlines()[0].partition("[FLAG...]")[2].strip(), summary, flags)


def read_commands(program: str) -> list[Command]:
    listed = re.findall(r"^  (\w+) +(.*)$", output_of(program, "--help"), re.MULTILINE)
    return [read_command(program, name, summary) for name, summary in listed]
