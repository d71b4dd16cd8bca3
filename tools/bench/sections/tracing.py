"""The interpreter, and what recording and replaying add to it."""

import statistics
from collections.abc import Iterator

from harness import Contender, Harness
from table import Figure, Table, count, mebibytes, percent, ratio
from workload import Workload

# Parts that cost very different times for each event.
PARTS = {
    "tiny": ": step 3 * 1023 and ;  : tiny 0 100000000 0 do i + step loop pad ! ;",
    "moves": "create room 8192 allot  : moves 3000000 0 do room room 4096 + 2000 move loop ;",
    "digits": ": digits 3000000 0 do i 0 <# #s #> 2drop loop ;",
    "sines": ": sines 0e 5000000 0 do i s>f fsin f+ loop pad f! ;",
    "errors": ": risky dup 1 and throw ;  : errors 2000000 0 do i ['] risky catch 2drop loop ;",
}


def interpreter(harness: Harness) -> Iterator[Table]:
    """run --compile=none against Debian's gforth-fast; record, replay and trace size"""
    for suite, workloads in harness.suites():
        table = Table(f"Interpreter, record and replay: {suite}")
        table.notes.append("speed is Debian's gforth-fast's time over the plain run's. "
                           "record (with --compile=none) and replay are their time over the "
                           "plain run's.")
        for workload in workloads:
            program = workload.measuring
            trace = harness.folder(workload) / "timed.fstrace"
            race = harness.race(workload, {
                "gforth": harness.gforth(program, harness.peers.debian),
                "plain": harness.plain(program),
                "record": harness.plain_record(program, trace),
                "replay": harness.ours(program, "replay", "--profile", harness.profile(workload)),
            })
            events = harness.events(trace)
            table.add(workload.name, {
                "events": count(events),
                "gforth": race.time("gforth"),
                "plain": race.time("plain"),
                "speed": race.ratio("gforth", "plain"),
                "record": race.ratio("record", "plain"),
                "replay": race.ratio("replay", "plain"),
                "bits an event": Figure(8 * trace.stat().st_size / events, "{:.5f}", averaged=True),
            })
        table.note_caveats(workloads)
        yield table


def record_memory(harness: Harness) -> Iterator[Table]:
    """peak memory of record, and at ten times the length"""
    for suite, workloads in harness.suites():
        table = Table(f"Peak resident memory of record: {suite}")
        for workload in workloads:
            if workload.again is None:
                table.notes.append(f"{workload.name} cannot be run for longer.")
                continue
            once, tenfold = (
                harness.peak_mib(workload, harness.ours(program, "record", "-o", "memory.fstrace"))
                for program in (workload.measuring, workload.lengthened(10))
            )
            table.add(workload.name, {
                "once": mebibytes(once),
                "ten times": mebibytes(tenfold),
                "growth": ratio(tenfold, once),
            })
        yield table


def time_shares(harness: Harness) -> Iterator[Table]:
    """the shares that record --time gives unlike parts, against their times alone under run"""
    workload = Workload("parts", "made up", None, (), ())
    trace = harness.file(workload, "parts.fstrace")
    (harness.folder(workload) / "parts.fs").write_text("\n".join(PARTS.values()))
    alone = {name: harness.ours(("parts.fs", "-e", name), "run") for name in PARTS}
    race = harness.race(workload, alone | {"none": harness.ours(("parts.fs",), "run")})
    seconds = {name: race.time(name).value - race.time("none").value for name in PARTS}
    record = (harness.forthsight, "record", "--time", "-o", trace, "parts.fs")
    shares: dict[str, list[float]] = {name: [] for name in PARTS}
    for _ in range(harness.repeat):
        harness.run(workload, Contender([*record, "-e", " ".join(PARTS)]))
        totals = {word["key"]: word["total"]
                  for word in harness.query("show", trace, "--top=0")["words"]}
        for name in PARTS:
            shares[name].append(totals[name] / sum(totals[each] for each in PARTS))
    table = Table("Each part's share of the time")
    for name in PARTS:
        table.add(name, {"alone under run": percent(seconds[name], sum(seconds.values())),
                         "record --time": percent(statistics.median(shares[name]), 1)})
    yield table
