"""What the HTML report costs."""

from collections.abc import Iterator

from harness import Contender, Harness
from table import Table, mebibytes, milliseconds, ratio


def time_and_size(harness: Harness) -> Iterator[Table]:
    """report against the plain run that was recorded, and its size"""
    for suite, workloads in harness.suites():
        table = Table(f"The HTML report: {suite}")
        for workload in workloads:
            page = harness.folder(workload) / "report.html"
            trace = harness.measuring_trace(workload)
            seconds = harness.race(workload, {
                "plain": harness.plain(workload.measuring),
                "report": Contender([harness.forthsight, "report", "-o", page, trace]),
            })
            table.add(workload.name, {
                "plain": milliseconds(seconds["plain"]),
                "report": milliseconds(seconds["report"]),
                "report / plain": ratio(seconds["report"], seconds["plain"]),
                "size": mebibytes(page.stat().st_size / 2**20),
            })
        yield table
