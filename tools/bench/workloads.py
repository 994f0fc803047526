"""The timed workloads. Each leaves the cluster as it found it, but for `large`, which grows it."""
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench import loop, pods
from bench.cluster import PODS_PER_NODE, Cluster
from bench.control_plane import BenchError
from bench.peer import Peer, PeerProgram
from bench.plimsoll import Plimsoll
from bench.report import (BUSY_TIME, CPU, MEMORY, NO_FEWER, NO_MORE, ORDERED, TIME, UNNEEDED,
                          Report, Target, fraction, under)
from bench.sample import Sample

CHANGED_SHARE = 0.01
IDLE_PODS_PER_NODE = 10  # 31% of its CPU
VARIED_PODS_PER_NODE = 12
WAKES_PER_REPEAT = 3
LARGE_FACTOR, LARGE_TIME_FACTOR = 5, 6
PEER_SECONDS_PER_WORKLOAD = 150  # It starts no repeat that would end after this, but the first.


@dataclass
class Workloads:
    cluster: Cluster
    plimsoll: Plimsoll
    peer: PeerProgram | None
    folder: Path
    repeats: int
    report: Report
    _cold_starts: list[Sample] = field(default_factory=list)
    _changed_passes: list[Sample] = field(default_factory=list)

    def cold(self) -> None:
        """From the start of the process, with no database, to the end of the first pass or loop.

        The peer idles for one scan interval before that loop, so the time is also given without.
        """
        self._cold_starts = self._our_cold_starts()
        self.report.compare("Cold start", self._cold_starts, self._peer_repeats(Peer.cold_start), {
            TIME: None, **({BUSY_TIME: fraction(3)} if self.peer else {}), CPU: fraction(6),
            MEMORY: fraction(10)})
        self.report.note(f"A bare list of the pods took {self.cluster.time_to_list():.2f} s.")

    def changed(self) -> None:
        """A pass, or a loop of a running peer, after 1% of the pods have turned unready."""
        self._start_afresh()
        self._changed_passes = self._our_changed_passes()
        self.report.compare("1% of pods changed", self._changed_passes, self._peer_loops()[1:],
                            {TIME: fraction(2), CPU: fraction(25), MEMORY: fraction(10)})

    def replaced(self) -> None:
        """The same, after 1% of the pods have gone and as many have come on other nodes."""
        self._replace("1% of pods replaced")

    def _replace(self, title: str) -> tuple[list[Sample], list[Sample]]:
        """Returns the one cold start of each program."""
        def replace_pods() -> None:
            self.cluster.replace_pods(CHANGED_SHARE)

        cold = self._start_afresh()
        self.plimsoll.run_pass()
        ours = self._our_changed_passes(change=replace_pods)
        theirs = self._peer_loops(replace_pods)
        self.report.compare(title, ours, theirs[1:], {TIME: None, CPU: None, MEMORY: None})
        return [cold], theirs[:1]

    def varied(self) -> None:
        """Two fifths of the pods have their own labels, sizes or rules, and so has the burst."""
        services = pods.varied_services(self.cluster.node_count * VARIED_PODS_PER_NODE)
        self.cluster.set_pods_per_node(PODS_PER_NODE - VARIED_PODS_PER_NODE)
        self.cluster.add_running(services)
        self.report.compare("Varied: cold start", *self._replace("Varied: 1% of pods replaced"),
                            {BUSY_TIME: None, CPU: None, MEMORY: None})
        self._burst("Varied: 1,000 pending pods", pods.varied_burst(), unhelpable=100)
        self.cluster.remove(services)
        self.cluster.set_pods_per_node(PODS_PER_NODE)

    def relist(self) -> None:
        """The same change, when Plimsoll cannot catch up by watch, as from an infrequent cron."""
        self._start_afresh()
        self.report.compare("1% changed, and listed again",
                            self._our_changed_passes("--relist-interval=0s"), [],
                            {TIME: None, CPU: None, MEMORY: None})

    def wake(self) -> None:
        """From a new pod's being marked unschedulable to the patch, for a loop that is at rest."""
        self.cluster.reset()
        self.plimsoll.forget()
        with self.plimsoll.looping() as running:
            ours = loop.wakes(self.cluster, WAKES_PER_REPEAT * self.repeats, running.peak_mib)
        self.cluster.reset()
        theirs = []
        if self.peer:
            with self.peer.running(self.cluster.kubeconfig, self.folder) as peer:
                peer.cold_start()
                theirs = loop.wakes(self.cluster, len(ours), peer.peak_mib)
            self.cluster.reset()
        self.report.compare("`run`: from a waiting pod to the patch", ours, theirs,
                            {TIME: under(1, "under 1 s"), MEMORY: fraction(10)})
        self.report.note(f"The slowest of {len(ours)} wakes took {max(map(TIME.of, ours)):.2f} s.")

    def burst(self) -> None:
        """5,000 pending pods of 50 sizes, from the start of the pass until all nodes are ordered.

        Plimsoll's database is made just before the pods come, anew for each repeat, since an older
        one could no longer catch up by watch. Its time includes reading them. The peer's does not:
        it is started with the pods there, and timed from its first loop.
        """
        self._burst("5,000 pending pods", pods.burst(spread=False))

    def spread(self) -> None:
        """The same, where each workload's pods have hostname anti-affinity and zone spread."""
        self._burst("The same, with anti-affinity and zone spread", pods.burst(spread=True))

    def idle(self) -> None:
        """The first pass or loop to look for unneeded nodes when every node is 31% used.

        Both have read the cluster already, and set soft taints but remove nothing yet. By default
        the peer stops at 20 more nodes in each loop, or after 30 s, so it would take dozens of
        loops, mostly spent waiting. Those two limits are lifted to let it find them all in one.
        """
        def our_pass() -> Sample:
            self._start_afresh("--scale-down-enabled=false")
            return replace(self.plimsoll.run_pass(), nodes=self.plimsoll.unneeded_nodes())

        self.cluster.set_pods_per_node(IDLE_PODS_PER_NODE)
        ours = [our_pass() for _ in range(self.repeats)]
        theirs = self._peer_repeats(Peer.find_unneeded, "--scale-down-simulation-timeout=1h",
                                    f"--max-scale-down-parallelism={self.cluster.node_count}")
        self.report.compare("Finding what to remove, 31% used", ours, theirs,
                            {TIME: fraction(10), CPU: None, UNNEEDED: NO_FEWER})
        self.cluster.reset()
        self.cluster.set_pods_per_node(PODS_PER_NODE)

    def large(self) -> None:
        """`cold` and `changed` with five times the nodes and pods. The peer starts only once."""
        small_cold = self._cold_starts or self._our_cold_starts()
        if not self._changed_passes:
            self._start_afresh()
        small_changed = self._changed_passes or self._our_changed_passes()

        self.cluster.grow(self.cluster.node_count * LARGE_FACTOR)
        cold, changed = self._our_cold_starts(), self._our_changed_passes()
        try:
            theirs = self._peer_loops()
        except BenchError as error:  # It may not fit the machine.
            theirs = []
            self.report.note(f"No figures for the large cluster, since {error}")
        for title, small, ours, peers in (("cold start", small_cold, cold, theirs[:1]),
                                          ("1% changed", small_changed, changed, theirs[1:])):
            self.report.compare(f"{self.cluster.node_count:,} nodes, {title}", ours, peers, {
                TIME: _in_proportion_to(small), CPU: None, MEMORY: under(256, "under 256 MiB")})

    # Plimsoll's repeats

    def _start_afresh(self, *flags: str) -> Sample:
        self.cluster.reset()
        self.plimsoll.forget()
        return self.plimsoll.run_pass(*flags)

    def _our_cold_starts(self) -> list[Sample]:
        return [self._start_afresh() for _ in range(self.repeats)]

    def _our_changed_passes(self, *flags: str,
                            change: Callable[[], None] | None = None) -> list[Sample]:
        def changed_pass() -> Sample:
            (change or self._change_pods)()
            return self.plimsoll.run_pass(*flags)

        return [changed_pass() for _ in range(self.repeats)]

    def _change_pods(self) -> None:
        self.cluster.change_pods(CHANGED_SHARE)

    def _burst(self, title: str, workloads: list[pods.Workload], unhelpable: int = 0) -> None:
        def their_loops(peer: Peer) -> Sample:
            return replace(peer.scale_up(), nodes=self.cluster.nodes_ordered())

        ours: list[Sample] = []
        for repeat in range(self.repeats):
            if repeat:
                self.cluster.remove(workloads)
            self._start_afresh()
            self.cluster.add_pending(workloads)
            ours.append(replace(self.plimsoll.run_pass(), nodes=self.cluster.nodes_ordered()))
            if left := self.plimsoll.pods_without_a_node() - unhelpable:
                self.report.note(f"{title}. NOT ONE PASS: it left {left:,} pods without a node.")
        self.report.compare(title, ours, self._peer_repeats(their_loops),
                            {TIME: fraction(50), MEMORY: fraction(10), ORDERED: NO_MORE})
        self.cluster.remove(workloads)
        self.cluster.reset()

    # The peer's repeats

    def _peer_repeats(self, measure: Callable[[Peer], Sample], *flags: str) -> list[Sample]:
        """Each from a new process."""
        samples: list[Sample] = []
        start = time.monotonic()
        while self.peer and len(samples) < self.repeats:
            self.cluster.reset()
            with self.peer.running(self.cluster.kubeconfig, self.folder, *flags) as peer:
                samples.append(measure(peer))
            seconds_each = (time.monotonic() - start) / len(samples)
            if seconds_each * (len(samples) + 1) > PEER_SECONDS_PER_WORKLOAD:
                break
        return samples

    def _peer_loops(self, change: Callable[[], None] | None = None) -> list[Sample]:
        """One cold start, then a loop after each change."""
        if not self.peer:
            return []
        self.cluster.reset()
        with self.peer.running(self.cluster.kubeconfig, self.folder) as peer:
            samples = [peer.cold_start()]
            while len(samples) <= self.repeats and not samples[-1].cut_short:
                samples.append(peer.loop_after(change or self._change_pods))
        return samples


def _in_proportion_to(small: list[Sample]) -> Target:
    return under(LARGE_TIME_FACTOR * TIME.median(small),
                 f"{LARGE_TIME_FACTOR} times {TIME.show(small)}")
