"""Where the page goes, and what is left alone."""
import os
import resource
import stat

import pytest
from pages import write_report


def files_of(plimsoll):
    """Readers take their locks in -shm."""
    return {path.name: None if path.name.endswith("-shm") else path.read_bytes()
            for path in plimsoll.folder.iterdir()}


def test_the_file_and_standard_output_get_the_same_and_nothing_else_changes(story):
    before = files_of(story)
    assert story.run("report", "--out=out.html").stdout == ""
    assert files_of(story) == before | {"out.html": write_report(story).encode()}


@pytest.mark.parametrize("out", ["plimsoll.db", "./plimsoll.db-wal", "plimsoll.db-shm",
                                 "plimsoll.db-journal", "symbolic", "hard", "backup.db"])
def test_a_database_is_never_written_over(story, out):
    (story.folder / "symbolic").symlink_to("plimsoll.db-wal")
    os.link(story.db, story.folder / "hard")
    (story.folder / "backup.db").write_bytes(story.db.read_bytes())
    before = files_of(story)
    assert "database" in story.run("report", f"--out={out}", status=2).stderr
    assert files_of(story) == before


def test_no_database_is_created(plimsoll):
    assert "there is no database" in plimsoll.run("report", "--out=out.html", status=1).stderr
    assert not files_of(plimsoll)


@pytest.mark.parametrize("flags, complaint", [([], "needs --out"), (["--out=."], "Is a directory"),
                                              (["--out=no/such.html"], "No such file")])
def test_a_bad_destination_is_bad_input(story, flags, complaint):
    assert complaint in story.run("report", *flags, status=2).stderr


def test_a_failed_write_leaves_the_old_page(story):
    (story.folder / "out.html").write_text("old")
    before = files_of(story)
    limit = (33000, 33000)  # more than -shm, and less than the page
    assert len(write_report(story)) > limit[0]
    process = story.start("report", "--out=out.html",
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "could not write out.html: File too large" in process.communicate()[1]
    assert process.returncode == 1 and files_of(story) == before


def test_a_replaced_page_keeps_its_mode_and_its_link(story):
    page, link = story.folder / "out.html", story.folder / "latest.html"
    page.touch(mode=0o600)
    link.symlink_to(page.name)
    story.run("report", "--out=latest.html")
    assert link.is_symlink() and page.read_text().endswith("</html>\n")
    assert stat.S_IMODE(page.stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(story):
    pipe = story.folder / "pipe"
    os.mkfifo(pipe)
    process = story.start("report", "--out=pipe")
    assert pipe.read_text().endswith("</html>\n")
    assert process.communicate() == ("", "") and pipe.is_fifo()
