# shellcheck shell=bash
# Installs Debian packages on demand. Sourced by ./dev and .ci/run.

installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# need PACKAGE...: installs those that are missing.
need() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. Assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # Two steps of CI can be here at once, and apt would refuse the second.
  {
    flock 9
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends "${missing[@]}"
  } >&2 9</var/lib/dpkg
}

# want PACKAGE: for a peer that not every release of Debian has.
want() {
  if installed "$1"; then return; fi
  # With no lists of packages yet, apt knows of none: `need` then fetches them.
  if apt-cache show bash 2>/dev/null | grep '^Filename:' >/dev/null &&
    ! apt-cache show "$1" 2>/dev/null | grep '^Filename:' >/dev/null; then
    echo "This release has no package $1. What needs it will be skipped." >&2
    return
  fi
  need "$1" || echo "Going on without $1. What needs it will be skipped." >&2
}
