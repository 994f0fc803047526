"""Configures fault_injector.c, and reads its counts of calls."""
from array import array

from faults.sampling import rng_for
from support.program import BUILD

MAX_CALLS = 4_000_000


class Fault:
    """`env` makes a process fail its call number `at` of that kind. With no `at` it only counts."""

    def __init__(self, plimsoll, kind, at=0, by="error", after_syncs=0):
        self.kind, self.at, self.by, self.after_syncs = kind, at, by, after_syncs
        self._counts = plimsoll.folder / "counts"
        with self._counts.open("wb") as counts:
            counts.truncate(8 if at else 8 * MAX_CALLS)
        self.env = {
            "LD_PRELOAD": str(BUILD / "fault_injector.so"), "FAULT_KIND": kind, "FAULT_BY": by,
            "FAULT_AT": str(at), "FAULT_SYNCS": str(after_syncs),
            "FAULT_COUNTS": str(self._counts),
            "ASAN_OPTIONS": plimsoll.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}

    def __repr__(self):
        return f"{self.by} at {self.kind} call {self.at}, after {self.after_syncs} syncs"

    def count(self):
        with self._counts.open("rb") as counts:
            return array("Q", counts.read(8))[0]

    def was_injected(self):
        return self.count() >= self.at

    def sample(self, size, seed):
        """Chooses calls to fail, by number. Half are one from each call site, so that rare sites
        are covered, and the rest are drawn uniformly."""
        rng, count = rng_for(seed), min(self.count(), MAX_CALLS - 1)
        with self._counts.open("rb") as counts:
            call_sites = array("Q", counts.read(8 * (count + 1)))
        by_site = {}
        for number in range(1, count + 1):
            by_site.setdefault(call_sites[number], []).append(number)
        rare = [rng.choice(numbers) for numbers in by_site.values()]
        chosen = rng.sample(rare, min(len(rare), (size + 1) // 2))
        chosen += rng.sample(range(1, count + 1), min(count, size))
        return sorted(list(dict.fromkeys(chosen))[:size])
