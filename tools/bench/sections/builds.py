"""This build against another, and against itself."""

from collections.abc import Callable, Iterator

from harness import Contender, Harness
from table import MEAN_AND_RANGE, Table
from workload import Workload


def _profiled(command: str) -> Callable[[Harness, Workload], Contender]:
    return lambda build, work: build.ours(work.measuring, command, "--profile", build.profile(work))


COMMANDS: dict[str, Callable[[Harness, Workload], Contender]] = {
    "run": lambda build, work: build.ours(work.measuring, "run"),
    "plain": lambda build, work: build.plain(work.measuring),
    "profile": _profiled("run"),
    "record": lambda build, work: build.ours(work.measuring, "record", "-o", "timed.fstrace"),
    "plain-record": lambda build, work: build.plain_record(
        work.measuring, build.file(work, "timed.fstrace")),
    "replay": _profiled("replay"),
}
NOTE = "plain and plain-record have --compile=none. profile is run --profile."


def _compare(title: str, ours: Harness, other: Harness, commands: list[str]) -> Iterator[Table]:
    for suite, workloads in ours.suites():
        table = Table(f"{title}: {suite}", [NOTE], summaries=MEAN_AND_RANGE)
        for workload in workloads:
            table.add(workload.name, {
                command: ours.race(workload, {
                    "other": COMMANDS[command](other, workload),
                    "ours": COMMANDS[command](ours, workload),
                }).ratio("ours", "other")
                for command in commands
            })
        yield table


def noise(harness: Harness) -> Iterator[Table]:
    """run against itself: how far from 1 a ratio must be to mean anything"""
    yield from _compare("The noise floor, a build's time over its own", harness, harness, ["run"])


def baseline(harness: Harness) -> Iterator[Table]:
    """run in three modes, record in two and replay, against the build given by --baseline"""
    other = harness.of_baseline()
    if other is None:
        yield Table("Against another build", ["None was given by --baseline."])
    elif commands := harness.chosen(COMMANDS):
        yield from _compare("This build's time over the baseline's", harness, other, commands)
