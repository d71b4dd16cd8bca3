#!/usr/bin/env python3
"""Runs a Python script and prints each opcode that it executes, one to a line.

    trace_cpython.py SCRIPT [ARGUMENT...] | forthsight import -o script.fstrace -
    trace_cpython.py --detail SCRIPT [ARGUMENT...] | forthsight import --detail -o script.fstrace -

With --detail it also gives sites, calls, functions, lines and the source text.
The script's own output goes to standard error. Only its main thread is traced.
"""

from __future__ import annotations

import dis
import linecache
import os
import runpy
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, TextIO

# `import` takes lines of 64 KiB, and a character may need an escape of ten bytes.
LONGEST_FIELD = 6000


def flow(name: str) -> str:
    opcode = dis.opmap[name]
    if opcode in dis.hasjrel or opcode in dis.hasjabs:
        return "jump" if name.startswith("JUMP") and "_IF_" not in name else "branch"
    if name.startswith(("RETURN", "YIELD", "RAISE", "RERAISE")):
        return "return"
    return "call" if name.startswith("CALL") else "plain"


def field(text: str) -> str:
    """Kept to one line."""
    return text[:LONGEST_FIELD].translate({0: r"\x00", 10: r"\n", 13: r"\r"})


class Plain:
    def __init__(self, output: TextIO) -> None:
        self.write = output.write

    def note(self, frame: FrameType, event: str) -> None:
        if event == "opcode":
            self.write(dis.opname[frame.f_code.co_code[frame.f_lasti]] + "\n")


class Detailed:
    def __init__(self, output: TextIO) -> None:
        self.write = output.write
        # By id. Holding the code keeps its id from being used again.
        self.codes: dict[int, tuple[CodeType, int]] = {}
        self.files: set[str] = set()
        for name, opcode in sorted(dis.opmap.items(), key=lambda entry: entry[1]):
            if opcode < 256:
                self.write(f"opcode {opcode} {flow(name)} {name}\n")

    def note(self, frame: FrameType, event: str) -> None:
        """A generator that yields or is resumed, and a frame that an exception leaves, count too."""
        if event == "opcode":
            self.write(f"at {self.codes[id(frame.f_code)][1]}:{frame.f_lasti}\n")
        elif event == "call":
            if id(frame.f_code) not in self.codes:
                self.define(frame.f_code)
            self.write("call\n")
        elif event == "return":
            self.write("return\n")

    def define(self, code: CodeType) -> None:
        number = len(self.codes)
        self.codes[id(code)] = code, number
        self.write(f"file {field(code.co_filename)}\n")
        if code.co_filename not in self.files:
            self.files.add(code.co_filename)
            for line, text in enumerate(linecache.getlines(code.co_filename), 1):
                self.write(f"text {line} {field(text.rstrip())}\n")
        name = getattr(code, "co_qualname", code.co_name).strip() or "<nameless>"
        if name == "<module>":
            name = f"<module {os.path.basename(code.co_filename)}>"
        self.write(f"function {code.co_firstlineno} {field(name)}\n")
        starts = dict(dis.findlinestarts(code))
        line = code.co_firstlineno
        for each in dis.get_instructions(code):
            line = starts.get(each.offset) or line
            self.write(f"site {number}:{each.offset} {line} {each.opname}\n")


def main() -> None:
    detail = sys.argv[1:2] == ["--detail"]
    sys.argv = sys.argv[2 if detail else 1:]
    if not sys.argv:
        print(__doc__, file=sys.stderr, end="")
        sys.exit(2)
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))

    # Moving the descriptor keeps out the output of child processes too.
    with os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace") as output:
        os.dup2(2, 1)
        tracer: Detailed | Plain = Detailed(output) if detail else Plain(output)

        def trace(frame: FrameType, event: str, _: Any) -> Callable[..., Any]:
            tracer.note(frame, event)
            # Python 3.13 gives opcodes only for a frame that has its tracer already.
            frame.f_trace = trace
            frame.f_trace_opcodes = True
            frame.f_trace_lines = False
            return trace

        def fall_silent() -> None:
            """For a forked child, whose lines would be mixed into the parent's."""
            os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())

        os.register_at_fork(after_in_child=fall_silent)
        # Python 3.12 gives them only if some frame has asked before tracing starts.
        sys._getframe().f_trace_opcodes = True
        sys.settrace(trace)
        try:
            runpy.run_path(sys.argv[0], run_name="__main__")
        finally:
            sys.settrace(None)


if __name__ == "__main__":
    main()
