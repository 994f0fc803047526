"""The file remembers --retain, also across an upgrade."""
import pytest

from record.days import START, downgrade, tamper
from support.objects import expand, merge, time_at


def play(plimsoll, days, *flags):
    """Returns the result of the last pass. Each sees something new, and decides nothing."""
    for day in days:
        cluster = merge(START, {"workloads": {f"job-{day}": {"pending": 1, "cpu": 64},
                                              "web": None}})
        result = plimsoll.reconcile_snapshot(expand(cluster), *flags, now=time_at(f"{day}d"))
    return result


def first_day(plimsoll):
    return plimsoll.rows("SELECT (unixepoch(first_at) - unixepoch(?)) / 86400 FROM coverage",
                         time_at(0))[0][0]


@pytest.mark.parametrize("flags, first", [([], 50), (["--retain=0"], 0), (["--retain=60d"], 20),
                                          (["--retain=10d"], 70)])
def test_a_pass_or_a_prune_without_the_flag_keeps_what_the_others_kept(plimsoll, flags, first):
    play(plimsoll, [0, 10], *flags)
    play(plimsoll, range(20, 81, 10))
    assert first_day(plimsoll) == first
    assert "no row to drop" in plimsoll.run("prune").stdout


def test_a_new_value_replaces_the_old(plimsoll):
    play(plimsoll, range(0, 41, 10), "--retain=0")
    play(plimsoll, [50], "--retain=20d")
    play(plimsoll, [60])
    assert first_day(plimsoll) == 40


def test_the_flag_of_a_prune_counts_once(plimsoll):
    play(plimsoll, range(0, 41, 10), "--retain=0")
    assert "Passes keep cluster state for ever" in plimsoll.run("prune", "--retain=20d").stdout
    play(plimsoll, [50, 60, 70])
    assert first_day(plimsoll) == 20


@pytest.mark.parametrize("given, kept", [("1d", "for 30d"), ("45d", "for 45d"), ("0", "for ever")])
def test_a_dry_run_only_lengthens_what_live_passes_keep(plimsoll, given, kept):
    play(plimsoll, [0, 1, 2, 3])
    tamper(plimsoll.db, "UPDATE run_log SET mode = 'live' WHERE run_id = 1")
    result = play(plimsoll, [4], f"--retain={given}")
    assert ("ignoring --retain" in result.stderr) == (given == "1d")
    assert first_day(plimsoll) == 0
    assert kept in plimsoll.run("prune").stdout


@pytest.mark.parametrize("flags, last_day, kept", [
    (["--retain=0"], 50, "for ever"), (["--retain=90d"], 50, "for ever"),
    (["--retain=40d"], 60, "for 40d"), ([], 60, "for 30d"), (["--retain=10d"], 30, "for 30d")])
def test_an_upgrade_infers_what_passes_kept(plimsoll, flags, last_day, kept):
    play(plimsoll, range(0, last_day + 1, 10), *flags)
    before = first_day(plimsoll)
    downgrade(plimsoll.db)
    assert kept in plimsoll.run("prune").stdout
    assert first_day(plimsoll) == before
    # Unlike a true file of format 5, this one has prunes whose commands vouch for totals.
    tamper(plimsoll.db, f"ATTACH '{plimsoll.db.with_suffix('.newer')}' AS newer;"
                        "INSERT INTO cost_totals SELECT * FROM newer.cost_totals")
    plimsoll.run("verify")


def test_a_file_too_young_to_tell_gets_the_default(plimsoll):
    play(plimsoll, [0, 10, 20], "--retain=0")
    downgrade(plimsoll.db)
    play(plimsoll, [30, 40, 50])
    assert first_day(plimsoll) == 20
