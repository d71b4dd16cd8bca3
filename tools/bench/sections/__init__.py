"""The sections of the benchmark.

A section is a function from the harness to tables. Its one-line docstring is its entry in --help.
"""

from collections.abc import Callable, Iterator

from harness import Harness
from sections import adaptive, footprint, lookup, native, prediction, report, tracing, training
from table import Table

SECTIONS: dict[str, Callable[[Harness], Iterator[Table]]] = {
    "interpreter": tracing.interpreter,
    "record-memory": tracing.record_memory,
    "train": training.train_time,
    "train-memory": training.train_memory,
    "thresholds": prediction.thresholds,
    "predictors": prediction.predictors,
    "cpython": prediction.cpython,
    "lookup": lookup.each_lookup,
    "lookup-programs": lookup.whole_programs,
    "adaptive": adaptive.hits_and_cost,
    "native": native.programs,
    "kernels": native.kernels,
    "report": report.time_and_size,
    "startup": footprint.startup,
    "memory": footprint.memory,
}
