"""Runs the linters on the files named, or on the whole checkout."""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import tidy

CHECKOUT = Path(__file__).resolve().parents[2]


def all_files() -> Iterator[Path]:
    """Bazel's outputs lie behind symbolic links, which are not followed."""
    for folder, subfolders, names in os.walk("."):
        subfolders[:] = [name for name in subfolders if name not in (".git", ".mypy_cache")]
        yield from (Path(folder, name) for name in names)


def is_shell_script(path: Path) -> bool:
    if path.suffix:
        return path.suffix in (".sh", ".bash")
    with path.open("rb") as file:
        first_line = file.readline().rstrip()
    return first_line.startswith(b"#!") and first_line.endswith(b"sh")


def passes(command: Sequence[str], files: Sequence[Path]) -> bool:
    return not files or subprocess.run([*command, *files]).returncode == 0


def mypy_passes(files: Sequence[Path]) -> bool:
    """Each folder is a program of its own. Its packages are checked through its imports."""
    programs = defaultdict(list)
    for path in files:
        folder = path.parent
        while (folder / "__init__.py").exists():
            folder = folder.parent
        programs[folder].append(path)
    command = ["mypy", "--strict", "--no-error-summary"]
    return all([
        passes(command, sorted({*folder.glob("*.py"), *paths}))
        for folder, paths in programs.items()
    ])


def main() -> int:
    named = [Path(os.path.relpath(Path(name).resolve(), CHECKOUT)) for name in sys.argv[1:]]
    os.chdir(CHECKOUT)
    if absent := [str(path) for path in named if not path.is_file()]:
        print(f"lint: not a file: {', '.join(absent)}", file=sys.stderr)
        return 2
    files = named or sorted(all_files())

    def ending(*suffixes: str) -> list[Path]:
        return [path for path in files if path.suffix in suffixes]

    results = {
        "clang-format": passes(
            ["clang-format-14", "--dry-run", "--Werror"], ending(".c", ".cc", ".h")
        ),
        "shellcheck": passes(
            ["shellcheck", "--external-sources"], list(filter(is_shell_script, files))
        ),
        "mypy": mypy_passes(ending(".py")),
        "clang-tidy": tidy.passes(ending(".cc")),
    }
    for linter, passed in results.items():
        print(f"{linter}: {'clean' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
