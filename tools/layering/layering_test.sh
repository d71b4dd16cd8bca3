#!/bin/bash
# Takes the lists of all that the trainer and that replay depend on.
set -euo pipefail

# Looks for a package that must be there, to show that the list is a real one.
check() {
  local list=$1 needed=$2 forbidden=$3
  if ! grep -q "^//$needed:" "$list"; then
    echo "$list does not mention //$needed"
    exit 1
  fi
  if grep -E "^//($forbidden)[:/]" "$list"; then
    echo "$(basename "$list") must not depend on the targets above"
    exit 1
  fi
}

check "$1" trace 'vm|replay'
check "$2" vm 'trainer|trace'
