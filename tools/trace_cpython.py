#!/usr/bin/env python3
"""Runs a Python script and prints each opcode that it executes, one to a line.

    tools/trace_cpython.py SCRIPT [ARGUMENT...] | forthsight import -o script.fstrace -

The script's own output goes to standard error. Only its main thread is traced.
"""

from __future__ import annotations

import dis
import os
import runpy
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any


def main() -> None:
    if len(sys.argv) < 2:
        print(__doc__, file=sys.stderr, end="")
        sys.exit(2)
    sys.argv = sys.argv[1:]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))

    # Moving the descriptor keeps out the output of child processes too.
    with os.fdopen(os.dup(1), "w") as opcodes:
        os.dup2(2, 1)

        def trace(frame: FrameType, event: str, _: Any) -> Callable[..., Any]:
            if event == "opcode":
                opcodes.write(dis.opname[frame.f_code.co_code[frame.f_lasti]] + "\n")
            frame.f_trace_opcodes = True
            frame.f_trace_lines = False
            return trace

        sys.settrace(trace)
        try:
            runpy.run_path(sys.argv[0], run_name="__main__")
        finally:
            sys.settrace(None)


if __name__ == "__main__":
    main()
