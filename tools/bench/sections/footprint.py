"""What a run costs apart from its work: start-up time and memory."""

from collections.abc import Iterator

from harness import Harness
from sections import native
from table import Table, mebibytes
from workload import Workload

EMPTY_RUN = Workload("empty", "startup", None, measuring=("-e", "bye"), training=())


def startup(harness: Harness) -> Iterator[Table]:
    """an empty run, against gforth's"""
    program = EMPTY_RUN.measuring
    contenders = {
        "forthsight": harness.ours(program, "run"),
        "Debian's gforth-fast": harness.gforth(program, harness.peers.debian),
    }
    if harness.peers.current:
        contenders["current gforth-fast"] = harness.gforth(program, harness.peers.current)
    rounds = 10 * harness.repeat
    table = Table("An empty run", [f"{rounds} runs of each."])
    race = harness.race(EMPTY_RUN, contenders, rounds)
    for label in contenders:
        table.add(label, {"time": race.time(label)})
    table.notes += [
        f"forthsight takes {race.ratio('forthsight', label)} the time of {label}."
        for label in contenders if label != "forthsight"
    ]
    yield table


def memory(harness: Harness) -> Iterator[Table]:
    """peak memory of run, in each mode"""
    for suite, workloads in harness.suites():
        table = Table(f"Peak resident memory of run: {suite}", [native.MODES_NOTE])
        for workload in workloads:
            table.add(workload.name, {
                label: mebibytes(harness.peak_mib(workload, contender))
                for label, contender in native.modes(harness, workload).items()
            })
        yield table
