"""Gives fault_injector.c its orders, and reads its tally."""
from array import array

from faults.length import dice_for
from support.program import BUILD

MOST_CALLS = 4_000_000


class Sabotage:
    """`env` makes a process fail its call number `at` of that kind. With no `at` it only counts."""

    def __init__(self, plimsoll, kind, at=0, by="error", after_syncs=0):
        self.kind, self.at, self.by, self.after_syncs = kind, at, by, after_syncs
        self._tally = plimsoll.folder / "tally"
        with self._tally.open("wb") as tally:
            tally.truncate(8 if at else 8 * MOST_CALLS)
        self.env = {
            "LD_PRELOAD": str(BUILD / "fault_injector.so"), "SABOTAGE_KIND": kind, "SABOTAGE_BY": by,
            "SABOTAGE_AT": str(at), "SABOTAGE_SYNCS": str(after_syncs),
            "SABOTAGE_TALLY": str(self._tally),
            "ASAN_OPTIONS": plimsoll.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}

    def __repr__(self):
        return f"{self.by} at {self.kind} call {self.at}, after {self.after_syncs} syncs"

    def count(self):
        with self._tally.open("rb") as tally:
            return array("Q", tally.read(8))[0]

    def has_struck(self):
        return self.count() >= self.at

    def sample(self, size, seed):
        """Numbers of the counted calls. Half go to one call from each origin, so that rare origins
        have their turn, and the rest are drawn evenly."""
        dice, count = dice_for(seed), min(self.count(), MOST_CALLS - 1)
        with self._tally.open("rb") as tally:
            origins = array("Q", tally.read(8 * (count + 1)))
        by_origin = {}
        for number in range(1, count + 1):
            by_origin.setdefault(origins[number], []).append(number)
        rare = [dice.choice(numbers) for numbers in by_origin.values()]
        chosen = dice.sample(rare, min(len(rare), (size + 1) // 2))
        chosen += dice.sample(range(1, count + 1), min(count, size))
        return sorted(list(dict.fromkeys(chosen))[:size])
