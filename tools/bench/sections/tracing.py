"""The interpreter, and what recording and replaying add to it."""

from collections.abc import Iterator

from harness import Harness
from table import Figure, Table, count, mebibytes, ratio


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
