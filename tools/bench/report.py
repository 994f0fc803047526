"""The Markdown table: medians, Plimsoll's over the peer's, and whether each target is met."""
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench.sample import Sample


@dataclass(frozen=True)
class Measure:
    name: str
    of: Callable[[Sample], float]
    unit: str

    def median(self, samples: Sequence[Sample]) -> float:
        return statistics.median(map(self.of, samples))

    def show(self, samples: Sequence[Sample]) -> str:
        if not samples:
            return ""
        value = self.median(samples)
        digits = 0 if self.unit != "s" or value >= 100 else 1 if value >= 10 else 2
        bound = "" if not _is_cut_short(samples) else "more than " if self.unit else "at least "
        return f"{bound}{value:,.{digits}f} {self.unit}".strip()


TIME = Measure("time", lambda sample: sample.seconds, "s")
BUSY_TIME = Measure("time, less the peer's idle wait", lambda sample: sample.busy_seconds, "s")
CPU = Measure("CPU", lambda sample: sample.cpu_seconds, "s")
MEMORY = Measure("peak memory", lambda sample: sample.peak_mib, "MiB")
ORDERED = Measure("nodes ordered", lambda sample: sample.nodes, "")
UNNEEDED = Measure("nodes found", lambda sample: sample.nodes, "")


@dataclass(frozen=True)
class Target:
    """`holds` takes Plimsoll's figure and the peer's."""
    text: str
    holds: Callable[[float, float], bool]
    needs_peer: bool = True


def fraction(denominator: int) -> Target:
    return Target(f"1/{denominator}", lambda ours, theirs: ours * denominator <= theirs)


def under(limit: float, text: str) -> Target:
    return Target(text, lambda ours, _: ours < limit, needs_peer=False)


NO_MORE = Target("no more", lambda ours, theirs: ours <= theirs)
NO_FEWER = Target("no fewer", lambda ours, theirs: ours >= theirs)


def _is_cut_short(samples: Sequence[Sample]) -> bool:
    return any(sample.cut_short for sample in samples)


def _ratio(ours: float, theirs: float) -> str:
    if ours == 0 or theirs == 0:
        return ""
    return f"1/{theirs / ours:.1f}" if ours * 1.5 < theirs else f"{ours / theirs:.2f}"


def _verdict(target: Target, ours: float, theirs: float, cut_short: bool) -> str:
    holds = target.holds(ours, theirs)
    if cut_short and holds != target.holds(ours, float("inf")):
        return "unknown"
    return "yes" if holds else "NO"


def _notes(program: str, samples: Sequence[Sample], repeats: int) -> list[str]:
    remarks = sorted({sample.remark for sample in samples if sample.remark})
    if 0 < len(samples) < repeats:
        remarks.append(f"{len(samples)} of {repeats} repeats")
    if _is_cut_short(samples):
        remarks.append("stopped at the time limit")
    return [f"{program}: {'; '.join(remarks)}."] if remarks else []


class Report:
    def __init__(self, heading: str, has_peer: bool) -> None:
        self._heading = heading
        self._has_peer = has_peer
        self._rows: list[list[str]] = []
        self._notes: list[str] = []

    def compare(self, title: str, ours: Sequence[Sample], theirs: Sequence[Sample],
                targets: dict[Measure, Target | None]) -> None:
        cut_short = _is_cut_short(theirs)
        for position, (measure, target) in enumerate(targets.items()):
            our_figure, their_figure = measure.median(ours), measure.median(theirs) if theirs else 0
            ratio = _ratio(our_figure, their_figure)
            can_judge = target is not None and (bool(theirs) or not target.needs_peer)
            self._rows.append([
                "" if position else title, measure.name, measure.show(ours), measure.show(theirs),
                f"under {ratio}" if ratio and cut_short else ratio, target.text if target else "",
                _verdict(target, our_figure, their_figure, cut_short) if target and can_judge
                else ""])
        remarks = _notes("Plimsoll", ours, len(ours)) + _notes("The peer", theirs, len(ours))
        if remarks:
            self.note(f"{title}. {' '.join(remarks)}")

    def add_bytes(self, title: str, measure: str, size: float, limit: int) -> None:
        self._rows.append([title, measure, f"{size:,.0f} bytes", "", "", f"under {limit:,}",
                           "yes" if size < limit else "NO"])

    def note(self, text: str) -> None:
        self._notes.append(text)

    def markdown(self) -> str:
        header = ["Workload", "Measure", "Plimsoll", "Peer", "Ratio", "Target", "Met"]
        columns = [index for index, name in enumerate(header)
                   if self._has_peer or name not in ("Peer", "Ratio")]
        table = ["|" + "|".join(row[index] for index in columns) + "|"
                 for row in [header, ["-"] * len(header), *self._rows]]
        notes = [f"- {note}" for note in self._notes]
        return "\n".join([self._heading, "", *table, "", *notes]).rstrip()
