#!/usr/bin/env bash
# Joins the first archive, and what it needs of the others, into an archive of
# one object. Only the names that begin with PREFIX stay global.
#
#   seal.sh OUTPUT PREFIX ARCHIVE [ARCHIVE, -l:NAME.a or a linker script]...
set -euo pipefail
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
object=$scratch/$(basename "$1" .a).o

# Were the groups of inline functions and templates kept, the user's linker would
# drop ours for its own of the same name.
gcc -r -nostdlib -fuse-ld=bfd -o "$object" -Wl,--force-group-allocation,--strip-debug \
  -Wl,--whole-archive "$3" -Wl,--no-whole-archive -Wl,--start-group "${@:4}" -Wl,--end-group
# A "unique" symbol can be made local only by way of a weak one.
nm --defined-only "$object" | awk '$2 == "u" { print $3 } END { print "-" }' >"$scratch/unique"
objcopy --weaken-symbols="$scratch/unique" "$object"
objcopy --wildcard --keep-global-symbol="$2*" "$object"
rm -f "$1"
ar crsD "$1" "$object"
