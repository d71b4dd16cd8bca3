"""Tables of figures, printed as Markdown that also lines up on a terminal."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from workload import Workload

Summary = Callable[[list[float]], float]
MEAN: dict[str, Summary] = {"geometric mean": statistics.geometric_mean}
MEAN_AND_WORST: dict[str, Summary] = MEAN | {"worst": max}
MEAN_AND_RANGE: dict[str, Summary] = MEAN | {"least": min, "most": max}


@dataclass(frozen=True)
class Figure:
    value: float
    pattern: str
    # Whether its column ends with summaries, such as a geometric mean.
    averaged: bool = False

    def __str__(self) -> str:
        return self.pattern.format(self.value)


def milliseconds(seconds: float) -> Figure:
    return Figure(seconds * 1000, "{:.1f} ms")


def ratio(numerator: float, denominator: float) -> Figure:
    return Figure(numerator / denominator, "{:.2f}x", averaged=True)


def percent(part: float, whole: float) -> Figure:
    return Figure(100 * part / whole if whole else 0, "{:.2f}%")


def mebibytes(value: float) -> Figure:
    return Figure(value, "{:.1f} MiB")


def count(value: int) -> Figure:
    return Figure(value, "{:,}")


@dataclass
class Table:
    title: str
    notes: list[str] = field(default_factory=list)
    rows: dict[str, dict[str, Figure]] = field(default_factory=dict)
    # The rows that follow the programs', each made from a column of ratios.
    summaries: dict[str, Summary] = field(default_factory=lambda: MEAN)

    def add(self, name: str, figures: dict[str, Figure]) -> None:
        """Adds a row. The keys are the columns' headings."""
        self.rows[name] = figures

    def note_caveats(self, workloads: Iterable[Workload]) -> None:
        """For a table that uses profiles: says where the training input is not held out."""
        self.notes += [f"{each.name} {each.caveat}." for each in workloads if each.caveat]

    def _summarise(self, headings: list[str], summary: Summary) -> dict[str, Figure]:
        figures = {}
        for heading in headings:
            column = [row[heading] for row in self.rows.values() if heading in row]
            if len(column) > 1 and column[0].averaged:
                value = summary([figure.value for figure in column])
                figures[heading] = Figure(value, column[0].pattern)
        return figures

    def __str__(self) -> str:
        headings = list(dict.fromkeys(heading for row in self.rows.values() for heading in row))
        rows = dict(self.rows)
        for name, summary in self.summaries.items():
            if row := self._summarise(headings, summary):
                rows[name] = row
        grid = [["", *headings]]
        grid += [[name, *(str(row.get(key, "")) for key in headings)] for name, row in rows.items()]
        widths = [max(2, *map(len, column)) for column in zip(*grid)]
        grid.insert(1, ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])])
        lines = [
            f"| {' | '.join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])} |"
            for name, *cells in grid
        ]
        parts = [f"## {self.title}", "\n".join(lines) if rows else "", "\n".join(self.notes)]
        return "\n\n".join(filter(None, parts)) + "\n"
