"""Adds up gcovr's summary by folder of src, and fails if one that decides or acts falls short.

    by_folder.py SUMMARY.json
"""
import json
import sys
from collections import Counter
from pathlib import Path

LEAST_PERCENT = 90
REQUIRED_IN = ["plan", "fit", "act", "store"]


def main(summary: str) -> str | int:
    covered: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    for file in json.loads(Path(summary).read_text())["files"]:
        folder = Path(file["filename"]).parts[1]
        covered[folder] += file["line_covered"]
        lines[folder] += file["line_total"]
    print(f"{'Folder':<16}{'Lines':>7}{'Run':>7}{'Share':>8}")
    for folder in sorted(lines):
        print(f"src/{folder:<12}{lines[folder]:>7}{covered[folder]:>7}"
              f"{covered[folder] / lines[folder]:>8.1%}")
    print(f"{Path(summary).with_name('missed.txt')} lists the lines that were not run.")
    short = [folder for folder in REQUIRED_IN
             if not lines[folder] or 100 * covered[folder] < LEAST_PERCENT * lines[folder]]
    return f"Below {LEAST_PERCENT}%: {', '.join(short)}" if short else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
