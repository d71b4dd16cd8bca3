"""The memory that training takes."""

import math
from collections.abc import Iterator
from pathlib import Path

from harness import Contender, Harness
from table import Table, count, mebibytes


def _train(harness: Harness, trace: Path) -> Contender:
    return Contender([harness.forthsight, "train", "-o", "timed.fsprofile", trace])


def train_memory(harness: Harness) -> Iterator[Table]:
    """peak memory of train at 10^9 and 10^10 events, on the first program"""
    workload = next((each for each in harness.workloads if each.again), None)
    if workload is None:
        yield Table("Peak resident memory of train", ["No chosen program can be run for longer."])
        return
    table = Table(f"Peak resident memory of train: {workload.name}, repeated")
    events = harness.events(harness.measuring_trace(workload))
    for exponent in (9, 10):
        program = workload.lengthened(math.ceil(10**exponent / events))
        trace = harness.trace(workload, program, f"long{exponent}")
        table.add(f"10^{exponent}", {
            "events": count(harness.events(trace)),
            "trace": mebibytes(trace.stat().st_size / 2**20),
            "train": mebibytes(harness.peak_mib(workload, _train(harness, trace))),
        })
    yield table
