"""What one repeat of one workload cost one program."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    idle_seconds: float = 0  # the part of `seconds` spent waiting for a timer
    nodes: int = 0           # ordered, or found unneeded
    cut_short: bool = False  # stopped at the time limit, so the true figures are no smaller
    remark: str = ""

    @property
    def busy_seconds(self) -> float:
        return self.seconds - self.idle_seconds
