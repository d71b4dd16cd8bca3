"""Prints how many test cases passed and failed, given Bazel's --build_event_json_file."""

import json
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def count_cases(result: Any) -> tuple[int, int]:
    """For one test binary. Skipped cases count as neither."""
    passed = failed = 0
    for output in result.get("testActionOutput", []):
        if output["name"] != "test.xml":
            continue
        for case in ElementTree.parse(unquote(urlparse(output["uri"]).path)).iter("testcase"):
            if case.find("failure") is not None or case.find("error") is not None:
                failed += 1
            elif case.find("skipped") is None and case.get("status") != "notrun":
                passed += 1
    # A sanitizer can fail a binary after its last case has passed.
    if result.get("status") != "PASSED":
        failed = max(failed, 1)
    return passed, failed


def main() -> None:
    events = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    counts = [count_cases(event["testResult"]) for event in events if "testResult" in event]
    print(sum(passed for passed, _ in counts), sum(failed for _, failed in counts))


if __name__ == "__main__":
    main()
