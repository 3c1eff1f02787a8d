# How the doctor words and counts what it finds.

problems=0 warnings=0 colour=false width=100
if [ -t 1 ]; then
  if [ -z "${NO_COLOR:-}" ] && [ "${TERM:-dumb}" != dumb ]; then colour=true; fi
  size=$(stty size 2>/dev/null)
  if [ -n "$size" ] && [ "${size#* }" -ge 40 ] && [ "${size#* }" -lt $width ]; then width=${size#* }; fi
fi

# paint CODE TEXT
paint() { if $colour; then printf '\033[%sm%s\033[0m' "$1" "$2"; else printf '%s' "$2"; fi; }

section() { printf '%s%s\n' "${gap:-}" "$(paint 1 "$1")" && gap='
'; }

# entry CODE LABEL WHAT [FIX]: breaks between words, so that a path stays whole.
entry() (
  set -f
  start="  $(paint "$1" "$2") "
  for paragraph in "$3" ${4:+"Fix: $4"}; do
    text=
    for word in $paragraph; do
      if [ -n "$text" ] && [ $((${#text} + ${#word} + 11)) -gt "$width" ]; then
        printf '%s%s\n' "$start" "$text"
        start='          ' text=
      fi
      text=${text:+$text }$word
    done
    printf '%s%s\n' "$start" "$text"
    start='          '
  done
)

fine() { entry 32 'ok     ' "$1"; }

# warning WHAT FIX: the course works, but something else will not.
warning() {
  warnings=$((warnings + 1))
  entry 33 warning "$@"
}

# problem WHAT FIX: the course, or its use of your GPU, does not work.
problem() {
  problems=$((problems + 1))
  entry 31 PROBLEM "$@"
}

conclude() {
  printf '\nProblems: %s. Warnings: %s.' $problems $warnings
  if [ $problems -gt 0 ]; then printf '\n' && exit 1; fi
  printf ' These checks found nothing that stops the course.\n'
}

# older_than A B: compares versions of the form MAJOR.MINOR.
older_than() {
  [ "${1%%.*}" -lt "${2%%.*}" ] || { [ "${1%%.*}" -eq "${2%%.*}" ] && [ "${1#*.}" -lt "${2#*.}" ]; }
}

# one_per_line LIST: splits a search path, less its empty entries.
one_per_line() { printf '%s\n' "$1" | tr : '\n' | grep .; }
