"""What the author of another VM pays for a trace, and gets for it."""

from collections.abc import Iterator

import process
from harness import Contender, Harness
from suites import CHECKOUT
from table import Table, mebibytes, ratio
from workload import Workload

ROUNDS = 1000
TRAINING_ROUNDS = 10
PICK = "--pick 30 --max-length 3"
LINK_FLAGS = ("-l:libzstd.so.1", "-l:libstdc++.so.6", "-lm", "-pthread")


def example_vm(harness: Harness) -> Iterator[Table]:
    """examples/vm: tracing, and the superinstructions and prefetching that training gives"""
    tiny = Workload("tiny", "other VMs", CHECKOUT / "examples/vm", (), ())
    folder = harness.folder(tiny)

    def build(name: str, *flags: str) -> None:
        process.run(["cc", "-O2", f"-I{CHECKOUT}/include", "-o", name, "tiny.c", *flags], folder)

    def vm(name: str, program: str, rounds: int) -> Contender:
        arguments = (f"{program}.tiny", str(rounds))
        return Contender([f"./{name}", *arguments, *(["t"] if name == "tracing" else [])], arguments,
                         one_thread=name != "tracing")

    build("plain")
    build("tracing", "-DTRACE", f"{harness.forthsight.parent}/library/libforthsight.a", *LINK_FLAGS)
    harness.run(tiny, vm("tracing", "numbers", TRAINING_ROUNDS))
    for arguments in (f"sequences t {PICK} -o fused.h", "train t -o p",
                      "export --format c -o tables.h p"):
        process.run([harness.forthsight, *arguments.split()], folder)
    build("fused", "-DFUSE")
    build("prefetching", "-DPREFETCH")

    table = Table("The example VM", ["It is trained on numbers. Each ratio is against the plain VM."],
                  summaries={})
    for program in ("numbers", "puzzles"):
        race = harness.race(tiny, {
            name: vm(name, program, ROUNDS) for name in ("tracing", "plain", "fused", "prefetching")
        })
        once, tenfold = (harness.peak_mib(tiny, vm("tracing", program, rounds))
                         for rounds in (ROUNDS // 2, 5 * ROUNDS))
        table.add(program, {
            "plain": race.time("plain"),
            "time, tracing": race.ratio("tracing", "plain"),
            "speed, fused": race.ratio("plain", "fused"),
            "speed, prefetching": race.ratio("plain", "prefetching"),
            "memory, tracing": mebibytes(once),
            "at ten times": ratio(tenfold, once),
        })
    yield table
