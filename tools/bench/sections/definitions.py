"""How running a program and reading its trace grow with the size of the program."""

import random
from collections.abc import Iterator
from pathlib import Path

import process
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


def _vocabulary(harness: Harness, workload: Workload, words: int) -> dict[str, Contender]:
    """Another VM's trace, with ten random events for each word."""
    folder = harness.folder(workload)
    dice = random.Random(1)
    text, trace = f"{words}.txt", f"{words}.fstrace"
    (folder / text).write_text(
        "".join(f"op{int(words * dice.random() ** 3)}\n" for _ in range(10 * words)))
    process.run([harness.forthsight, "import", "-o", trace, text], folder)
    commands = {
        "import": ["-o", "again.fstrace", text],
        "train": ["-o", "wide.fsprofile", trace],
        "sweep": [trace],
    }
    return {name: Contender([harness.forthsight, name, *flags]) for name, flags in commands.items()}


def tenfold(harness: Harness) -> Iterator[Table]:
    """time and memory with 200,000 definitions, or words of another VM, and a tenth as many"""
    for what, commands in {"definitions": _commands, "imported words": _vocabulary}.items():
        workload = Workload(what, "made up", None, (), ())
        few, many = (commands(harness, workload, words) for words in (FEW, MANY))
        yield _growth(harness, workload, few, many)


def _growth(
    harness: Harness, workload: Workload, few: dict[str, Contender], many: dict[str, Contender]
) -> Table:
    table = Table(f"{MANY:,} {workload.name}, and that over {FEW:,}")
    for name in few:
        race = harness.race(workload, {"few": few[name], "many": many[name]})
        little, much = (harness.peak_mib(workload, each[name]) for each in (few, many))
        table.add(name, {
            "time": race.time("many"),
            "growth in time": race.ratio("many", "few"),
            "memory": mebibytes(much),
            "growth in memory": ratio(much, little),
        })
    return table
