"""What the sections measure with: checked and interleaved runs, traces and profiles."""

import difflib
import json
import shutil
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import process
from process import Command, RunError
from workload import Program, Workload


@dataclass(frozen=True)
class Peers:
    """Two builds of gforth-fast: plain threaded code, and one that copies machine code."""

    debian: Path
    current: Path | None


@dataclass(frozen=True)
class Contender:
    command: Command
    # All runs of one program must print the same. None for a command that runs no program.
    program: Program | None = None


@dataclass
class Harness:
    forthsight: Path
    peers: Peers
    workloads: list[Workload]
    scratch: Path
    repeat: int
    # Of the repeated times, report the median and not the best.
    median: bool
    _first_runs: dict[tuple[str, Program], tuple[Command, str]] = field(default_factory=dict)

    def suites(self) -> Iterator[tuple[str, list[Workload]]]:
        """The chosen programs by suite, but for the kernels, which have their own section."""
        for suite, workloads in groupby(self.workloads, lambda workload: workload.suite):
            if suite != "kernels":
                yield suite, list(workloads)

    def folder(self, workload: Workload) -> Path:
        """The scratch copy in which the workload runs."""
        copy = self.scratch / workload.name
        if workload.folder and not copy.exists():
            shutil.copytree(workload.folder, copy)
        copy.mkdir(exist_ok=True)
        return copy

    def ours(self, program: Program, *arguments: str | Path) -> Contender:
        """`forthsight ARGUMENTS PROGRAM`."""
        return Contender([self.forthsight, *arguments, *program], program)

    def plain(self, program: Program) -> Contender:
        return self.ours(program, "run", "--compile=none")

    @staticmethod
    def gforth(program: Program, binary: Path) -> Contender:
        # appbench asks for this much dictionary.
        return Contender([binary, "-m", "16M", *program, "-e", "bye"], program)

    def run(self, workload: Workload, contender: Contender) -> process.Run:
        done = process.run(contender.command, self.folder(workload))
        self._check(workload, contender, done.output)
        return done

    def peak_mib(self, workload: Workload, contender: Contender) -> float:
        done, peak = process.run_for_memory(contender.command, self.folder(workload))
        self._check(workload, contender, done.output)
        return peak

    def race(
        self, workload: Workload, contenders: Mapping[str, Contender], rounds: int | None = None
    ) -> dict[str, float]:
        """Seconds for each contender. They take turns, so a slow spell falls on all of them."""
        times: dict[str, list[float]] = {label: [] for label in contenders}
        for _ in range(rounds or self.repeat):
            for label, contender in contenders.items():
                times[label].append(self.run(workload, contender).seconds)
        return {
            label: statistics.median(seconds) if self.median else min(seconds)
            for label, seconds in times.items()
        }

    def trace(self, workload: Workload, program: Program, name: str) -> Path:
        """A trace of the program, recorded when its name is first asked for."""
        path = self.folder(workload) / f"{name}.fstrace"
        if not path.exists():
            self.run(workload, self.ours(program, "record", "-o", path))
        return path

    def training_trace(self, workload: Workload) -> Path:
        return self.trace(workload, workload.training, "training")

    def measuring_trace(self, workload: Workload) -> Path:
        return self.trace(workload, workload.measuring, "measuring")

    def profile(self, workload: Workload, *knobs: str) -> Path:
        """A profile from the training input, trained when these knobs are first asked for."""
        path = self.folder(workload) / f"training{''.join(knobs)}.fsprofile"
        if not path.exists():
            trace = self.training_trace(workload)
            self.run(workload, Contender([self.forthsight, "train", "-o", path, *knobs, trace]))
        return path

    def replay_stats(self, workload: Workload, *flags: str) -> Any:
        """What `replay --stats FLAGS` writes for the measuring input."""
        path = self.folder(workload) / "stats.json"
        program, profile = workload.measuring, self.profile(workload)
        replay = self.ours(program, "replay", "--profile", profile, "--stats", path, *flags)
        self.run(workload, replay)
        return json.loads(path.read_text())

    def query(self, *arguments: str | Path) -> Any:
        """What `forthsight ARGUMENTS --json` prints."""
        return json.loads(process.run([self.forthsight, *arguments, "--json"], self.scratch).output)

    def events(self, trace: Path) -> int:
        return int(self.query("show", trace)["events"])

    def _check(self, workload: Workload, contender: Contender, output: str) -> None:
        if contender.program is None:
            return
        output = workload.masked(output)
        first_command, expected = self._first_runs.setdefault(
            (workload.name, contender.program), (contender.command, output)
        )
        if output != expected:
            difference = difflib.unified_diff(
                expected.split("\n"), output.split("\n"),
                process.quoted(first_command), process.quoted(contender.command), lineterm="",
            )
            lines = "\n".join(islice(difference, 30))
            raise RunError(f"two runs of {workload.name} printed different things\n{lines}")
