#!/usr/bin/env bash
# Every program must pass its own checks and print what it prints under gforth,
# whether it is interpreted or compiled.
#
#   programs_test.sh FORTHSIGHT WORD...
set -euo pipefail
forthsight=$1
shift
code="$* depth . fdepth ."

reference=(gforth-fast -e 'warnings off')
if ! command -v gforth-fast >/dev/null; then
  echo "SKIPPED: the comparison needs gforth. The modes are compared with one another."
  reference=("$forthsight" run --compile=none)
fi

for program in testdata/programs/*.fs; do
  "${reference[@]}" "$program" -e "$code bye" </dev/null >"$TEST_TMPDIR/expected"
  for mode in none hot all; do
    echo "$program, --compile=$mode"
    "$forthsight" run --compile="$mode" "$program" -e "$code" | diff "$TEST_TMPDIR/expected" -
  done
done
