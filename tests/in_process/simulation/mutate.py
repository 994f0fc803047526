"""Breaks a copy of the program in each way that mutations.yaml lists, and simulates with it.

    mutate.py FOLDER SEEDS [WORDS]

It fails unless each mutant breaks the rule that it should. WORDS picks mutants by what they do.
"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[3]
MUTATIONS = yaml.safe_load(Path(__file__).with_name("mutations.yaml").read_text())
PARTS = ["src", "schema", "migrations", "tools", "tests/in_process/simulation", "build/generated",
         "build/release"]


def mutated_files(mutation):
    texts = {}
    for name, old, new in mutation["edits"]:
        text = texts.get(name) or (ROOT / name).read_text()
        assert text.count(old) == 1, f"{name} no longer has exactly one {old!r}"
        texts[name] = text.replace(old, new)
    return texts


def find_breach(copy, mutation, seeds):
    """Returns the first line in which a seed breaks the mutation's rule, or None, and the other
    rules that seeds broke before it."""
    rule = mutation["breaks"]
    subprocess.run(["make", "--silent", "WARNINGS=-w", "CI=", "CFLAGS=-O1", "build/simulate"],
                   cwd=copy, check=True)
    flags = [] if rule in ("verify", "replay") else ["--no-audit"]
    flags += [f"--with={each}" for each in mutation.get("with", [])]
    with subprocess.Popen([copy / "build/simulate", *flags, "1", seeds], stdout=subprocess.PIPE,
                          text=True) as simulation:
        others = []
        for line in simulation.stdout:
            broken = re.match(r"seed (\d+) breaks ([^:]+):", line)
            if broken and broken[2] == rule:
                simulation.terminate()
                return line, others
            if broken:
                others.append(f"{broken[2]} in seed {broken[1]}")
    return None, others


def main(folder, seeds, words=""):
    copy = Path(folder).resolve()
    shutil.rmtree(copy, ignore_errors=True)
    for part in PARTS:
        shutil.copytree(ROOT / part, copy / part)
    shutil.copy2(ROOT / "Makefile", copy)
    shutil.copy2(ROOT / "build/packages-checked", copy / "build")

    chosen = [(each, mutated_files(each)) for each in MUTATIONS if re.search(words, each["does"])]
    caught = 0
    for mutation, texts in chosen:
        originals = {name: (copy / name).read_text() for name in texts}
        for name, text in texts.items():
            (copy / name).write_text(text)
        breach, others = find_breach(copy, mutation, seeds)
        caught += breach is not None
        print(f"A program that {mutation['does']}:")
        missed = f"IS NOT CAUGHT; it breaks {', '.join(others) or 'nothing'}"
        print("   ", (breach or missed).strip()[:160], flush=True)
        for name, text in originals.items():
            (copy / name).write_text(text)
    print(f"{caught} of {len(chosen)} mutants were caught")
    return caught < len(chosen)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
