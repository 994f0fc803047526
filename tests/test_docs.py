"""The manual says what the program does."""
import re
import shlex

import pytest
import write_reference
from support.program import RELEASE, ROOT

DOCS = ROOT / "docs"
AUDITING = (DOCS / "auditing.md").read_text()


@pytest.fixture
def audited(plimsoll):
    """A database with a choice among groups in it, and then a node that a pod keeps."""
    for case in "expander-least-waste", "down-bare-pod":
        plimsoll.run("reconcile", f"--from={ROOT / 'tests' / 'cases' / case / 'cluster.json'}",
                     "--now=2027-03-02T03:00:00Z" if case.startswith("expander")
                     else "--now=2027-03-02T04:00:00Z")
    return plimsoll


def test_generated_pages_are_current(tmp_path):
    write_reference.main(RELEASE, tmp_path)
    for page in tmp_path.iterdir():
        assert page.read_text() == (DOCS / page.name).read_text(), "run `make docs`"


def test_each_example_query_has_an_answer(audited):
    queries = re.findall(r"```sql\n(.*?)```", AUDITING, re.DOTALL)
    assert queries
    for query in queries:
        assert audited.rows(query.replace("'now'", "'2027-03-02 05:00'")), query


def test_every_column_of_a_public_view_is_explained(audited):
    views = write_reference.public_views()
    assert len(views) == sum(path.read_text().count("-- Public:")
                             for path in (ROOT / "schema").glob("*.sql")) > 0
    for view, (_, columns) in views.items():
        actual = [name for (name,) in audited.rows("SELECT name FROM pragma_table_info(?)", view)]
        assert ", ".join(actual) == ", ".join(names for names, _ in columns), view


def test_the_readme_shows_a_real_answer(plimsoll):
    readme = (ROOT / "README.md").read_text()
    command, shown = re.search(r"\$ plimsoll (why [^\n]*)\n(.*?)```", readme, re.DOTALL).groups()
    plimsoll.run("reconcile", f"--from={ROOT / 'tools/demo/cluster.yaml'}",
                 "--now=2026-03-01T09:00:00Z", "--expander=priority,least-waste")
    assert plimsoll.run(*shlex.split(command)).stdout == shown


def test_flags_that_the_manual_names_exist():
    of_other_programs = " --field-selector --format --zone --zones --kube-reserved "
    known = (DOCS / "commands.md").read_text() + of_other_programs
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]+", page.read_text()):
            assert re.search(rf"{flag}(?![a-z-])", known), f"{flag} in {page.name}"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), f"{target} in {page.name}"
