# shellcheck shell=bash
# Completion for forthsight. The commands, flags and choices are read from its
# --help, so they are always those of the installed release.

_forthsight() {
  local program=$1 current=$2 previous=$3 help words
  [[ $program != \~/* ]] || program=~/${program#*/}
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    help=$("$program" --help 2>/dev/null)
  else
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
  fi
  # Bash splits --flag=value at the sign.
  [[ $current != = ]] || current=
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

  if [[ $current == -* ]]; then
    words=$(grep -oE '^  -[^ ,]+(, -[^ ,]+)*' <<<"$help")
  elif ((COMP_CWORD == 1)); then
    words=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
  elif [[ $help =~ $'\n'"  $previous "([a-z-]+(\|[a-z-]+)+) ]]; then
    words=${BASH_REMATCH[1]}
  else
    return 0
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words//[,|$'\n']/ }" -- "$current")
}

# With nothing else to offer, it completes file names.
complete -o default -F _forthsight forthsight
