#!/usr/bin/env bash
# Runs the examples, and reads what they wrote with the command line.
set -euo pipefail
forthsight=$PWD/forthsight
examples=$PWD/examples
cd "$TEST_TMPDIR"

"$examples/embed" . | diff - <(printf '%s\n' \
  'recorded: 1000 has 400 coprimes' 'tuned: 100000 has 40000 coprimes')
"$forthsight" dump totient.fstrace | grep -cx gcd | diff - <(echo 1000)
"$forthsight" train -o again.fsprofile totient.fstrace
cmp again.fsprofile totient.fsprofile

"$examples/other_vm" other.fstrace | diff - <(echo 500500)
"$forthsight" dump other.fstrace | diff - <(printf 'ADD\nDEC\nJNZ\n%.0s' {1..1000} && echo HALT)

# Counting each trace apart and merging gives what one training on both would.
"$forthsight" train -o both.fsprofile --depth 2 "$examples"/bazel/{short,long}.fstrace
cmp both.fsprofile "$examples/bazel/profile.fsprofile"
"$examples/bazel/collatz" 1000 | diff - <(echo '871 takes 178 steps')
