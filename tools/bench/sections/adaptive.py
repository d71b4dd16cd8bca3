"""What replay --adaptive gives up and what it saves."""

from collections.abc import Iterator
from typing import Any

from harness import Harness
from suites import PROGRAMS
from table import Table, count, percent
from workload import Workload


def _net(stats: Any) -> int:
    return int(stats["saved_q48"] - stats["cost_q48"])


def hits_and_cost(harness: Harness) -> Iterator[Table]:
    """the hits and the modelled cost of misses that replay --adaptive keeps"""
    wrong_phase = [
        Workload(f"{trained}-then-{run}", "phases", PROGRAMS,
                 measuring=("phases.fs", "-e", f"1000000 {run}"),
                 training=("phases.fs", "-e", f"1000000 {trained}"))
        for trained, run in (("rising", "falling"), ("falling", "folding"), ("folding", "rising"))
    ]
    for suite, workloads in [("the wrong phase", wrong_phase), *harness.suites()]:
        table = Table(f"replay --adaptive, as a share of replay: {suite}")
        for workload in workloads:
            fixed = harness.replay_stats(workload)
            adapted = harness.replay_stats(workload, "--adaptive")
            table.add(workload.name, {
                "hits": percent(adapted["hits"], fixed["hits"]),
                "modelled cost": percent(adapted["cost_q48"], fixed["cost_q48"]),
                "modelled net ns gained": count((_net(adapted) - _net(fixed)) >> 16),
            })
        table.note_caveats(workloads)
        yield table


def two_paths(harness: Harness) -> Iterator[Table]:
    """replay's general path, which --adaptive takes, against the word predictor's own"""
    for suite, workloads in harness.suites():
        table = Table(f"Time of replay --adaptive over that of replay: {suite}")
        for workload in workloads:
            replay = ("replay", "--profile", harness.profile(workload))
            race = harness.race(workload, {
                "own": harness.ours(workload.measuring, *replay),
                "general": harness.ours(workload.measuring, *replay, "--adaptive"),
            })
            table.add(workload.name, {
                "replay": race.time("own"), "general": race.ratio("general", "own"),
            })
        yield table
