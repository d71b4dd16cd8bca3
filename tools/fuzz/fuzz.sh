#!/usr/bin/env bash
# Runs the libFuzzer targets under ASan and UBSan, as many at once as there are
# cores. FOLDER keeps the build, each target's corpus and log, and any finding.
#
#   fuzz.sh FOLDER SECONDS [TARGET...]
#
# The targets are interpreter, reader, import and profile; the default is all.
set -euo pipefail
folder=$(realpath --canonicalize-missing "${1:?give a folder to work in}")
seconds=${2:?give the seconds to run each target for}
shift 2
(($#)) || set -- interpreter reader import profile
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/build/packages.sh
need clang-14 libclang-rt-14-dev zstd
./dev build

# A file, and what it holds behind its checksums.
seed_with_records() {
  cp "$2" "$folder/$1"
  zstd --quiet --force --decompress "$2" -o "$folder/$1/$(basename "$2").records"
}

seed() {
  mkdir -p "$folder"/{interpreter,reader,import,profile}
  local forthsight=bazel-bin/forthsight trace=$folder/seed.fstrace file
  sed -E 's/t\{|->|\}t|^-[0-9]+ throws//g' vm/tests/*.fs |
    split --lines=8 - "$folder/interpreter/lines-"
  sed -E 's/^(show|require) //' vm/tests/current/*.fs |
    split --lines=4 - "$folder/interpreter/current-"
  # Each built-in name, in libFuzzer's quoting.
  $forthsight run -e words | tr -s ' ' '\n' | sed -E '/^$/d; s/["\\]/\\&/g; s/.*/" & "/' \
    >"$folder/interpreter.dict"
  cp replay/profile_fuzzer.fs testdata/frozen/*.fs "$folder/interpreter"
  $forthsight record -o "$trace" replay/profile_fuzzer.fs >/dev/null
  $forthsight train -o "$folder/seed.fsprofile" "$trace" --context 3 --history 4
  $forthsight dump testdata/frozen/v1-imported.fstrace >"$folder/import/dump"
  cp testdata/frozen/*.txt "$folder/import"
  for file in "$trace" testdata/frozen/*.fstrace; do seed_with_records reader "$file"; done
  for file in "$folder/seed.fsprofile" testdata/frozen/*.fsprofile; do
    seed_with_records profile "$file"
  done
}

fuzz() {
  local flags=(-max_total_time="$seconds" -timeout=20 -artifact_prefix="$folder/$1-")
  [[ ! -f $folder/$1.dict ]] || flags+=(-dict="$folder/$1.dict")
  "$folder/$1_fuzzer" "${flags[@]}" "$folder/$1" >"$folder/$1.log" 2>&1 || {
    echo "$1: a finding; see $folder/$1.log"
    return 1
  }
  echo "$1: $(tail -n 1 "$folder/$1.log")"
}

# An output base of its own, since the compiler is another.
bazel=("${BAZEL:-bazel-4}" --output_base="$folder/bazel" --batch)
"${bazel[@]}" build --config=fuzz //vm:interpreter_fuzzer //trace:{reader,import}_fuzzer \
  //replay:profile_fuzzer
cp --force "$folder"/bazel/execroot/*/bazel-out/*asan/bin/*/*_fuzzer "$folder"
seed
# Instrumented frames are many times as large, and the nesting limit has to be reached.
ulimit -s 65536
export -f fuzz
export folder seconds
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "$@" | xargs --max-procs="$(nproc)" --max-args=1 bash -c 'fuzz "$0"'
