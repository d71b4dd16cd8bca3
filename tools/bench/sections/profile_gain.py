"""What a profile buys, use by use, and what a wrong one costs."""

from collections.abc import Iterator

from harness import Contender, Harness
from table import MEAN_AND_RANGE, MEAN_AND_WORST, Table

USES = ("early", "inlining", "layout", "branch-free", "cold-paths", "hot-paths", "targets")


def uses(harness: Harness) -> Iterator[Table]:
    """run --profile with each use of the profile turned off, and with none of it"""
    for suite, workloads in harness.suites():
        table = Table(f"Time without each use of the profile, over that with all: {suite}",
                      summaries=MEAN_AND_RANGE)
        for workload in workloads:
            program, guided = workload.measuring, ("run", "--profile", harness.profile(workload))
            without = {use: harness.ours(program, *guided, f"--profile-without={use}")
                       for use in USES} | {"any": harness.ours(program, "run")}
            race = harness.race(workload, {"all": harness.ours(program, *guided)} | without)
            table.add(workload.name, {use: race.ratio(use, "all") for use in without})
        table.note_caveats(workloads)
        yield table


def wrong(harness: Harness) -> Iterator[Table]:
    """run with the profile of another program, against the default run"""
    for suite, workloads in harness.suites():
        table = Table(f"Time with another program's profile, over that with none: {suite}",
                      summaries=MEAN_AND_WORST)
        for workload, other in zip(workloads, workloads[1:] + workloads[:1], strict=True):
            if other is workload:
                continue
            program = workload.measuring
            race = harness.race(workload, {
                "none": harness.ours(program, "run"),
                "wrong": harness.ours(program, "run", "--profile", harness.profile(other)),
            })
            table.add(workload.name, {"time": race.ratio("wrong", "none")})
        yield table


def tune(harness: Harness) -> Iterator[Table]:
    """tune against the default run"""
    for suite, workloads in harness.suites():
        table = Table(f"Time of tune over that of the default run: {suite}",
                      summaries=MEAN_AND_WORST)
        for workload in workloads:
            race = harness.race(workload, {
                "run": harness.ours(workload.measuring, "run"),
                "tune": Contender([harness.forthsight, "tune", *workload.measuring]),
            })
            table.add(workload.name, {"tune": race.ratio("tune", "run")})
        yield table
