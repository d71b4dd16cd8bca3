#!/usr/bin/env bash
# Lays out all that a release holds.
#
#   install.sh BINARY PREFIX
set -euo pipefail
umask 022
here=$(dirname "${BASH_SOURCE[0]}")
checkout=$here/../..
binary=$1
prefix=$2
share=$prefix/share

# put FOLDER FILE...
put() {
  install -D --mode=644 --target-directory="$1" -- "${@:2}"
}

install -D --strip -- "$binary" "$prefix/bin/forthsight"
install -D --mode=644 -- "$here/completion.bash" "$share/bash-completion/completions/forthsight"
mkdir -p -- "$share/man/man1"
python3 "$here/man_page.py" "$binary" | gzip -9n >"$share/man/man1/forthsight.1.gz"

put "$share/forthsight/proto" "$checkout"/proto/*.proto
for folder in . lib slow; do
  put "$share/forthsight/examples/$folder" "$checkout/testdata/programs/$folder"/*.fs
done
put "$share/doc/forthsight" "$checkout/README.md"
put "$share/doc/forthsight/docs" "$checkout"/docs/*.{md,png}

# These libraries are inside the binary, so their notices go where it goes.
for library in libabsl-dev libasmjit-dev libcli11-dev libprotobuf-dev nlohmann-json3-dev; do
  notice=/usr/share/doc/$library/copyright
  [[ ! -f $notice ]] || put "$share/doc/forthsight/third-party/${library%-dev}" "$notice"
done
