"""What a user waits for, in times of the run that they would have had anyway."""

from collections.abc import Iterator

from harness import Contender, Harness
from table import MEAN_AND_WORST, Figure, Table, count, mebibytes, ratio
from workload import Workload

COMMANDS = ("record", "train", "show", "report")


def _figures(harness: Harness, workload: Workload, commands: list[str]) -> dict[str, Figure]:
    # A timed `record` is first in the first round, so it leaves the trace for the others.
    if "record" in commands:
        trace = harness.file(workload, "measuring.fstrace")
    else:
        trace = harness.measuring_trace(workload)
    page = harness.file(workload, "report.html")
    contenders = {
        "run": harness.ours(workload.measuring, "run"),
        "record": harness.ours(workload.measuring, "record", "-o", trace),
        "train": Contender([harness.forthsight, "train", "-o", "timed.fsprofile", trace]),
        "show": Contender([harness.forthsight, "show", trace]),
        "report": Contender([harness.forthsight, "report", "-o", page, trace]),
    }
    race = harness.race(workload, {label: contenders[label] for label in ("run", *commands)})
    figures = {"run": race.time("run")} | {each: race.ratio(each, "run") for each in commands}
    if "report" in commands:
        figures["page"] = mebibytes(page.stat().st_size / 2**20)
    if "record" in commands:
        size = trace.stat().st_size
        figures["trace, bytes"] = count(size)
        if other := harness.of_baseline():
            figures["over the baseline's"] = ratio(
                size, other.measuring_trace(workload).stat().st_size)
    return figures


def against_run(harness: Harness) -> Iterator[Table]:
    """record, train, show and report against the default run; the trace's size"""
    commands = harness.chosen(COMMANDS)
    if not commands:
        return
    for suite, workloads in harness.suites():
        table = Table(f"Time over that of the default run: {suite}", summaries=MEAN_AND_WORST)
        for workload in workloads:
            table.add(workload.name, _figures(harness, workload, commands))
        yield table
