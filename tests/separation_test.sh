#!/bin/bash
# Training never links the VM, and execution never links the trainer or traces.
set -euo pipefail

# check LIST NEEDED FORBIDDEN: the last two are patterns for packages.
check() {
  grep --quiet --extended-regexp "^//($2)[:/]" "tests/$1"
  if grep --extended-regexp "^//($3)[:/]" "tests/$1"; then
    echo "$1 must not have the targets above"
    exit 1
  fi
}

check training_dependencies trace 'vm|replay|jit'
check execution_dependencies vm 'trainer|trace'
check execution_dependencies jit 'trainer|trace'
check compiler_dependencies vm 'trainer|trace|replay'
