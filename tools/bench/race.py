"""The times of commands that took turns."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import table
from table import Figure


@dataclass(frozen=True)
class Race:
    # For each contender, its seconds in each round.
    seconds: Mapping[str, Sequence[float]]

    def time(self, label: str) -> Figure:
        return table.milliseconds(statistics.median(self.seconds[label]))

    def ratio(self, numerator: str, denominator: str) -> Figure:
        """The median of each round's own ratio, from which a slow spell of the machine cancels."""
        pairs = zip(self.seconds[numerator], self.seconds[denominator], strict=True)
        return table.ratio(statistics.median(above / below for above, below in pairs), 1)
