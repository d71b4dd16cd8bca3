"""Names the outputs of the actions that really ran, from Bazel's --execution_log_json_file."""

import json
import sys
from pathlib import Path


def main() -> None:
    # The log is a series of objects with nothing between them.
    log = Path(sys.argv[1]).read_text().replace("\n}{", "\n},{")
    outputs = [
        Path(output).name
        for action in json.loads(f"[{log}]")
        if "cache hit" not in action["runner"]
        for output in action["listedOutputs"]
    ]
    print(*sorted(outputs), sep="\n")


if __name__ == "__main__":
    main()
