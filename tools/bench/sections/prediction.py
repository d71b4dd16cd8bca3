"""How well the predictors do on an input that they were not trained on. Nothing here is timed."""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import process
from harness import Harness
from suites import CHECKOUT
from table import Figure, Table, count, percent, ratio
from workload import Program, Workload

# Only `word` is scored from edge counts. The others take each event in turn, so they get this
# much of each run.
OPENING_EVENTS = 500_000_000

# Two programs from Python's own library: to train on, and to score on.
PYTHON_PROGRAMS = {
    "tokenize": ("tokenize.py", "argparse.py"),
    "ast": ("ast.py", "textwrap.py"),
}


def _evaluate(harness: Harness, profile: Path, predictor: str, trace: Path) -> Any:
    return harness.query("evaluate", "--profile", profile, "--predictor", predictor, trace)


def _opening(harness: Harness, workload: Workload, program: Program, name: str) -> Path:
    trace = harness.folder(workload) / f"{name}-opening.fstrace"
    limit = ("--max-events", str(OPENING_EVENTS))
    harness.run(workload, harness.ours(program, "record", "-o", trace, *limit))
    return trace


def _train(harness: Harness, trace: Path, *knobs: str) -> Path:
    profile = trace.with_name(f"{trace.stem}{''.join(knobs)}.fsprofile")
    process.run([harness.forthsight, "train", "-o", profile, *knobs, trace], harness.scratch)
    return profile


def _scores(harness: Harness, workload: Workload) -> dict[str, Any]:
    training = _opening(harness, workload, workload.training, "training")
    measuring = _opening(harness, workload, workload.measuring, "measuring")
    usual = _train(harness, training)
    full = _train(harness, training, "--context", "4", "--history", "16")
    return {
        "word": _evaluate(harness, usual, "word", measuring),
        "context": _evaluate(harness, full, "context", measuring),
        "site": _evaluate(harness, usual, "site", measuring),
        "site, history": _evaluate(harness, full, "site", measuring),
    }


def _add_means(table: Table) -> None:
    rows = list(table.rows.values())
    table.add("mean", {
        heading: Figure(statistics.mean(row[heading].value for row in rows), figure.pattern)
        for heading, figure in rows[0].items()
    })


def thresholds(harness: Harness) -> Iterator[Table]:
    """learned thresholds against the global one, on held-out inputs"""
    for suite, workloads in harness.suites():
        table = Table(f"Modelled net saving, in ns a transition: {suite}")
        table.note_caveats(workloads)
        for workload in workloads:
            net = {}
            for mode in ("global", "per-word"):
                profile = harness.profile(workload, "--thresholds", mode)
                score = _evaluate(harness, profile, "word", harness.measuring_trace(workload))
                net[mode] = (score["saved_q48"] - score["cost_q48"]) / 65536 / score["transitions"]
            table.add(workload.name, {
                **{mode: Figure(value, "{:.2f}") for mode, value in net.items()},
                "per-word / global": ratio(net["per-word"], net["global"]),
            })
        yield table


def predictors(harness: Harness) -> Iterator[Table]:
    """the share of transitions that each predictor gets right, on held-out inputs"""
    for suite, workloads in harness.suites():
        table = Table(f"Transitions right, in the first {OPENING_EVENTS:,} events: {suite}")
        table.note_caveats(workloads)
        for workload in workloads:
            scores = _scores(harness, workload)
            plain, history = scores["site"]["decisions"], scores["site, history"]["decisions"]
            table.add(workload.name, {
                **{name: percent(s["hits"], s["transitions"]) for name, s in scores.items()},
                "decisions: site": percent(plain["hits"], plain["transitions"]),
                "decisions: history": percent(history["hits"], history["transitions"]),
                "wrong decisions removed": percent(
                    history["hits"] - plain["hits"], plain["transitions"] - plain["hits"]
                ),
            })
        _add_means(table)
        yield table


def cpython(harness: Harness) -> Iterator[Table]:
    """CPython's opcodes: trained on one program, scored on another"""
    library = Path(statistics.__file__).parent
    traces = []
    for name, (script, argument) in PYTHON_PROGRAMS.items():
        traces.append(harness.scratch / f"{name}.fstrace")
        opcodes = process.run(
            [sys.executable, CHECKOUT / "tools/trace_cpython.py", library / script,
             library / argument], harness.scratch,
        ).output
        text = harness.scratch / f"{name}.txt"
        text.write_text(opcodes)
        process.run([harness.forthsight, "import", "-o", traces[-1], text], harness.scratch)
    profile = _train(harness, traces[0], "--context", "4")
    trained, scored = PYTHON_PROGRAMS
    version = ".".join(map(str, sys.version_info[:2]))
    table = Table(f"CPython {version}'s opcodes: trained on {trained}, scored on {scored}")
    for predictor in ("word", "context"):
        score = _evaluate(harness, profile, predictor, traces[1])
        table.add(predictor, {
            "transitions": count(score["transitions"]),
            "accuracy": percent(score["hits"], score["attempts"]),
            "coverage": percent(score["attempts"], score["transitions"]),
        })
    yield table
