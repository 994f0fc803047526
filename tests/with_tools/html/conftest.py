import shutil

import pytest
from histories import play_crowd, play_pair, play_story
from support.program import Plimsoll


def reported(folder, play, *flags):
    plimsoll = Plimsoll(folder)
    play(plimsoll)
    plimsoll.run("report", "--out=report.html", *flags)
    return folder / "report.html"


@pytest.fixture(scope="session")
def story_page(tmp_path_factory):
    return reported(tmp_path_factory.mktemp("story"), play_story)


@pytest.fixture(scope="session")
def crowd_page(tmp_path_factory):
    return reported(tmp_path_factory.mktemp("crowd"), play_crowd)


@pytest.fixture(scope="session")
def pair_page(tmp_path_factory):
    return reported(tmp_path_factory.mktemp("pair"), play_pair, "--beside=other.db")


@pytest.fixture
def story(plimsoll, story_page):
    """The program, with a copy of the story's database."""
    for path in story_page.parent.glob("plimsoll.db*"):
        shutil.copy(path, plimsoll.folder)
    return plimsoll
