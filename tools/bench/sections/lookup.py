"""The ablation of the two aids to name lookup."""

import json
import shutil
from collections.abc import Iterator

import process
import suites
from harness import Harness
from race import Race
from table import Figure, Table, percent
from workload import Workload

VARIANTS = {
    "neither": ("--no-hot-words-cache", "--no-lookup-pipelining"),
    "cache": ("--hot-words-cache", "--no-lookup-pipelining"),
    "pipelining": ("--no-hot-words-cache", "--lookup-pipelining"),
    "both": ("--hot-words-cache", "--lookup-pipelining"),
}
SPEED_NOTE = "Each aid's figure is the plain lookup's time over its own: above 1, the aid wins."


def _lookup_heavy(harness: Harness) -> list[Workload]:
    """A large source load, a language run by EVALUATE, and a deep search order."""
    folder = harness.scratch / "lookup"
    if not folder.exists():
        shutil.copytree(suites.HERE / "lookup", folder)
        shutil.copytree(suites.PROGRAMS, folder / "programs")
    sources = {"source-load": "load.fs", "evaluate-dsl": "programs/ledger.fs",
               "search-order": "orders.fs"}
    return [
        Workload(name, "lookup", folder, (source, "-e", "measure"), (source, "-e", "train"))
        for name, source in sources.items()
    ]


def _speeds(race: Race) -> dict[str, Figure]:
    return {aid: race.ratio("neither", aid) for aid in VARIANTS if aid != "neither"}


def each_lookup(harness: Harness) -> Iterator[Table]:
    """ns for a name lookup: plain, with the hot-words cache, with pipelining, with both"""
    binary = harness.forthsight.parent / "replay/lookup_benchmark"
    tables = {measure: Table(f"Name lookup: {measure}", [SPEED_NOTE])
              for measure in ("latency", "throughput")}
    answered = Table("Name lookup: the share that each aid answers alone")
    for workload in _lookup_heavy(harness):
        runs = []
        for _ in range(harness.repeat):
            runs += json.loads(process.run([
                binary, "--benchmark_format=json", "--benchmark_min_time=0.05",
                harness.profile(workload), workload.measuring[0], workload.measuring[-1],
            ], harness.folder(workload)).output)["benchmarks"]
        for measure, table in tables.items():
            race = Race({
                aid: [run["real_time"] / 1e9 for run in runs if run["name"] == f"{measure}/{aid}"]
                for aid in VARIANTS
            })
            neither = Figure(race.time("neither").value * 1e6, "{:.2f} ns")
            table.add(workload.name, {"neither": neither} | _speeds(race))
        shares = {}
        for aid in ("cache", "pipelining"):
            lookups = harness.replay_stats(workload, *VARIANTS[aid])["lookups"]
            shares[aid] = percent(lookups[aid]["hits"], lookups["total"])
        answered.add(workload.name, shares)
    yield from tables.values()
    yield answered


def whole_programs(harness: Harness) -> Iterator[Table]:
    """the same four ways for run --profile, on lookup-heavy programs and on the others"""
    for suite, workloads in [("lookup-heavy", _lookup_heavy(harness)), *harness.suites()]:
        table = Table(f"Name lookup in whole programs: {suite}", [SPEED_NOTE])
        for workload in workloads:
            profile = harness.profile(workload)
            race = harness.race(workload, {
                aid: harness.ours(workload.measuring, "run", "--profile", profile, *flags)
                for aid, flags in VARIANTS.items()
            })
            table.add(workload.name, {"neither": race.time("neither")} | _speeds(race))
        table.note_caveats(workloads)
        yield table
