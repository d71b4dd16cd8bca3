#!/usr/bin/env bash
# Holds the .deb to Debian's policy, and runs the tarball with no system around it.
#
#   try_packages.sh FOLDER
set -euo pipefail
root=$(mktemp --directory)
trap 'rm -rf "$root"' EXIT

lintian --fail-on error "$1"/forthsight_*.deb
tar --extract --file "$1"/forthsight-*.tar.gz --strip-components=1 --directory="$root"
unshare --map-root-user --root="$root" \
  /bin/forthsight tune /share/forthsight/examples/json.fs -e check -o /tuned
test -s "$root/tuned/json.html"
