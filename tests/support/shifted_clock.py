"""A machine whose clock is wrong, or a server that gives no Date."""
from contextlib import contextmanager
from unittest.mock import patch

from support.program import BUILD, RELEASE
from support.server_http import Handler

HOUR, DAY = 3600, 86400


def shift_clock(plimsoll, seconds):
    plimsoll.program = RELEASE  # The sanitizer's library insists on being the first.
    path = plimsoll.folder / "clock-shift"
    path.with_suffix(".new").write_text(str(seconds))
    path.with_suffix(".new").replace(path)
    plimsoll.env |= {"LD_PRELOAD": str(BUILD / "shifted_clock.so"), "CLOCK_SHIFT_FILE": str(path)}


@contextmanager
def shifted_clock(plimsoll, seconds):
    shift_clock(plimsoll, seconds)
    yield
    shift_clock(plimsoll, 0)


def undated_replies():
    """Of the proxy and the mock servers, so that nothing checks the clock."""
    return patch.object(Handler, "date_time_string", lambda _: "unknown")
