"""The sections of the benchmark.

A section is a function from the harness to tables. Its one-line docstring is its entry in --help.
"""

from collections.abc import Callable, Iterator

from harness import Harness
from sections import footprint, native, tracing, training
from table import Table

SECTIONS: dict[str, Callable[[Harness], Iterator[Table]]] = {
    "interpreter": tracing.interpreter,
    "record-memory": tracing.record_memory,
    "train": training.train_time,
    "train-memory": training.train_memory,
    "native": native.programs,
    "kernels": native.kernels,
    "startup": footprint.startup,
    "memory": footprint.memory,
}
