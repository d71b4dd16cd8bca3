"""Runs the public Forth-2012 test suite in every mode, and requires 0 errors in every word set.

The suite is github.com/gerryjackson/forth2012-test-suite, of which FOLDER is src/.
The last line printed is `N passed, N failed`, counting each word set or file once in each mode.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

WORD_SETS = [
    "Core", "Core extension", "Block", "Double number", "Exception", "Facility", "File-access",
    "Locals", "Memory-allocation", "Programming-tools", "Search-order", "String",
]
FLOAT_FILES = [
    "fatan2-test", "ieee-arith-test", "ieee-fprox-test", "fpzero-test", "fpio-test",
    "to-float-test", "paranoia", "ak-fp-test",
]
COMPLAINT = re.compile(
    r"^.*(INCORRECT .*RESULT|NUMBER OF .*RESULTS|#ERRORS: [1-9]|^Error #).*$", re.MULTILINE
)

# Each mode is the commands to run in turn; the last one's output is judged.
RECORD = "record -o suite.fstrace PROGRAM"
TRAIN = "train -o suite.fsprofile suite.fstrace"
MODES = {
    "run --compile=none": ["run --compile=none PROGRAM"],
    "run --compile=hot": ["run --compile=hot PROGRAM"],
    "run --compile=all": ["run --compile=all PROGRAM"],
    "run --profile": [RECORD, TRAIN, "run --compile=hot --profile suite.fsprofile PROGRAM"],
    "record": [RECORD],
    "replay": [RECORD, TRAIN, "replay --profile suite.fsprofile PROGRAM"],
}


def judge_word_sets(output: str) -> dict[str, bool]:
    """A word set whose tests did not run has a dash in the suite's table, and fails."""
    verdicts = {name: bool(re.search(rf"^{name} +0$", output, re.MULTILINE)) for name in WORD_SETS}
    return {"Preliminary": "\n0 tests failed out of" in output} | verdicts


def judge_floats(output: str) -> dict[str, bool]:
    """These files have no common table. Each must reach its last line without a complaint."""
    verdicts = {}
    for name in FLOAT_FILES:
        own_output, end, rest = output.partition(f"End of {name}")
        verdicts[name] = bool(end) and not COMPLAINT.search(own_output)
        if end:
            output = rest
        if name == "paranoia":
            verdicts[name] &= "No failures, defects nor flaws have been discovered" in own_output
    return verdicts


JUDGES: dict[str, Callable[[str], dict[str, bool]]] = {
    "runtests.fth": judge_word_sets,
    "fp/runfptests.fth": judge_floats,
}


def run(forthsight: Path, suite: Path, driver: Path, commands: list[str]) -> tuple[str, str | None]:
    """Returns the last command's output, and what went wrong with the commands, if anything."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(suite, Path(scratch, "suite")) / driver.parent
        for command in commands:
            try:
                done = subprocess.run(
                    [forthsight, *command.replace("PROGRAM", driver.name).split()],
                    cwd=folder, input="a line for ACCEPT\n", capture_output=True, text=True,
                    errors="replace", timeout=120,
                )
            except subprocess.TimeoutExpired as expiry:
                return "", str(expiry)
            if done.returncode != 0:
                return done.stdout, f"{command}: status {done.returncode}\n{done.stderr[-2000:]}"
        return done.stdout, None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forthsight", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    for needed in [options.forthsight, *(options.folder / driver for driver in JUDGES)]:
        if not needed.is_file():
            parser.error(f"{needed} does not exist")
    forthsight = options.forthsight.resolve()
    passed = failed = 0
    for mode, commands in MODES.items():
        for driver, judge in JUDGES.items():
            output, fault = run(forthsight, options.folder, Path(driver), commands)
            verdicts = judge(output)
            failures = [name for name, clean in verdicts.items() if not clean]
            passed += len(verdicts) - len(failures)
            failures += [fault] if fault else []
            failed += len(failures)
            print(f"{mode}, {driver}: {'FAILED: ' + ', '.join(failures) if failures else 'ok'}")
            for complaint in COMPLAINT.finditer(output):
                print(f"  {complaint[0]}")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
