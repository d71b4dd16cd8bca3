"""Compiled code against the interpreter, a current gforth-fast, and C."""

from collections.abc import Iterator

import process
from harness import Contender, Harness
from race import Race
from table import Figure, Table
from workload import Workload

MODES_NOTE = ("none, all and hot are run --compile=MODE with no profile. profile is run --profile, "
              "trained on the training input. gforth is the gforth-fast given by --gforth.")


def modes(harness: Harness, workload: Workload) -> dict[str, Contender]:
    """Every way to run the measuring input."""
    program = workload.measuring
    contenders = {}
    if harness.peers.current:
        contenders["gforth"] = harness.gforth(program, harness.peers.current)
    for mode in ("none", "all", "hot"):
        contenders[mode] = harness.ours(program, "run", f"--compile={mode}")
    contenders["profile"] = harness.ours(program, "run", "--profile", harness.profile(workload))
    return contenders


def _figures(race: Race) -> dict[str, Figure]:
    times = {label: race.time(label) for label in race.seconds}
    speeds = {f"vs {label}": race.ratio(label, "profile") for label in times if label != "profile"}
    return times | speeds


def _table(title: str) -> Table:
    return Table(title, [MODES_NOTE, "vs X is X's time over profile's: above 1, profile wins."])


def programs(harness: Harness) -> Iterator[Table]:
    """each --compile mode and run --profile, against the gforth-fast given by --gforth"""
    for suite, workloads in harness.suites():
        table = _table(f"Native code: {suite}")
        for workload in workloads:
            table.add(workload.name, _figures(harness.race(workload, modes(harness, workload))))
        table.note_caveats(workloads)
        yield table


def kernels(harness: Harness) -> Iterator[Table]:
    """the same for small kernels, and against their twins in C at -O2"""
    table = _table("Native code: kernels")
    for workload in harness.workloads:
        if workload.suite != "kernels":
            continue
        # A fused multiply-add would round differently from the Forth.
        build = ["gcc", "-O2", "-ffp-contract=off", "-o", "twin", f"{workload.name}.c"]
        process.run(build, harness.folder(workload))
        twin = Contender(["./twin"], workload.measuring, one_thread=True)
        contenders = {"C": twin} | modes(harness, workload)
        table.add(workload.name, _figures(harness.race(workload, contenders)))
    if table.rows:
        yield table
