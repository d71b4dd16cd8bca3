"""What long traces take: the memory of training, and the time to reach their end."""

import math
from collections.abc import Iterator
from pathlib import Path

from harness import Contender, Harness
from table import Table, count, mebibytes
from workload import Workload


def _train(harness: Harness, trace: Path) -> Contender:
    return Contender([harness.forthsight, "train", "-o", "timed.fsprofile", trace])


def _long_trace(harness: Harness, workload: Workload, exponent: int) -> Path:
    events = harness.events(harness.measuring_trace(workload))
    program = workload.lengthened(math.ceil(10**exponent / events))
    return harness.trace(workload, program, f"long{exponent}")


def train_memory(harness: Harness) -> Iterator[Table]:
    """peak memory of train at 10^9 and 10^10 events, on the first program"""
    workload = next((each for each in harness.workloads if each.again), None)
    if workload is None:
        yield Table("Peak resident memory of train", ["No chosen program can be run for longer."])
        return
    table = Table(f"Peak resident memory of train: {workload.name}, repeated")
    for exponent in (9, 10):
        trace = _long_trace(harness, workload, exponent)
        table.add(f"10^{exponent}", {
            "events": count(harness.events(trace)),
            "trace": mebibytes(trace.stat().st_size / 2**20),
            "train": mebibytes(harness.peak_mib(workload, _train(harness, trace))),
        })
    yield table


def dump_last(harness: Harness) -> Iterator[Table]:
    """dump --last 100 against train at 10^10 events, on the first program"""
    title = "The end of a trace of 10^10 events"
    workload = next((each for each in harness.workloads if each.again), None)
    if workload is None:
        yield Table(title, ["No chosen program can be run for longer."])
        return
    trace = _long_trace(harness, workload, 10)
    race = harness.race(workload, {
        "train": _train(harness, trace),
        "dump": Contender([harness.forthsight, "dump", "--last", "100", trace]),
    })
    table = Table(title)
    table.add(workload.name, {
        "train": race.time("train"),
        "dump --last 100": race.time("dump"),
        "train / dump": race.ratio("train", "dump"),
    })
    yield table
