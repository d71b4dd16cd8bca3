"""How running a program and reading its trace grow with the size of the program."""

from collections.abc import Iterator
from pathlib import Path

from harness import Contender, Harness
from table import Table, mebibytes, ratio
from workload import Workload

FEW, MANY = 20_000, 200_000


def _program(words: int) -> str:
    """Calls each of its words 20 times, in an order that defeats the processor's caches."""
    return "\n".join([
        f"create words {words} cells allot",
        *(f":noname {i} + ; words {i} cells + !" for i in range(words)),
        f": main 0 {20 * words} 0 do i 7919 * {words} mod cells words + perform loop . ;",
    ])


def _commands(harness: Harness, workload: Workload, words: int) -> dict[str, Contender]:
    source = harness.folder(workload) / f"{words}.fs"
    source.write_text(_program(words))
    trace = harness.trace(workload, (source.name, "-e", "main"), str(words))
    profile = trace.with_suffix(".fsprofile")
    # `train` leaves the profile for `evaluate`.
    commands: dict[str, list[str | Path]] = {
        "train": ["-o", profile],
        "evaluate": ["--profile", profile],
        "show": [],
        "report": ["-o", "page.html"],
        "export": ["--format", "pprof", "-o", "calls.pb.gz"],
    }
    return {"run": harness.ours((source.name, "-e", "main"), "run")} | {
        name: Contender([harness.forthsight, name, *flags, trace])
        for name, flags in commands.items()
    }


def tenfold(harness: Harness) -> Iterator[Table]:
    """time and memory to run 200,000 definitions and read their trace, and a tenth as many"""
    workload = Workload("definitions", "made up", None, (), ())
    few, many = (_commands(harness, workload, words) for words in (FEW, MANY))
    table = Table(f"{MANY:,} definitions, and that over {FEW:,}")
    for name in few:
        race = harness.race(workload, {"few": few[name], "many": many[name]})
        little, much = (harness.peak_mib(workload, each[name]) for each in (few, many))
        table.add(name, {
            "time": race.time("many"),
            "growth in time": race.ratio("many", "few"),
            "memory": mebibytes(much),
            "growth in memory": ratio(much, little),
        })
    yield table
