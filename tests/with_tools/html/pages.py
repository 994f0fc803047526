"""Reads a report without a browser."""
import re
from html import unescape


def write_report(plimsoll, *flags):
    return plimsoll.run("report", "--out=-", *flags).stdout


def text_of(markup):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup.replace("<wbr><b>", ""))).split())


def part(page, name):
    """The markup of the header, or of the section with this id."""
    pattern = "<header>.*?</header>" if name == "header" else f'<section id="{name}">.*?</section>'
    return re.search(pattern, page, re.DOTALL).group()


def says(page, name):
    return text_of(part(page, name))


def first_line(page, section, style):
    """A curve of a section's first chart, as its unbroken strokes: lists of (x, y), from 0 to 1."""
    path = re.search(f'<g class="{style}">.*?class="line" d="(.*?)"', part(page, section)).group(1)
    strokes = []
    for command, numbers in re.findall(r"([MHV])([\d ]+)", path):
        if command == "M":
            x, y = map(int, numbers.split())
            strokes.append([])
        elif command == "H":
            x = int(numbers)
        else:
            y = int(numbers)
        strokes[-1].append((x / 720, 1 - y / 1000))
    return strokes
