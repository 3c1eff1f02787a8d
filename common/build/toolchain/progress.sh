# Shows one line about a slow step of set-up, and keeps the step's own output in a log.

# Says it once, before the first slow step.
welcome() {
  if ${was_welcomed:-false}; then return; fi
  was_welcomed=true
  say "the first run sets up the course. Later runs start at once."
  set -- "$root"/lessons/*/README.md
  if [ -f "$1" ]; then say "while you wait, read ${1#"$root"/}"; fi
}

# with_progress ACTIVITY ROUGH_TIME LOG COMMAND...: succeeds if the command does.
with_progress() {
  activity="$1, $2" log=$3
  shift 3
  ticker=
  if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then
    # The clock must not keep a lock, and must end even if this script is killed.
    show_clock 8>&- 9>&- &
    ticker=$!
  else
    say "$activity"
  fi
  step_status=0
  "$@" >"$log" 2>&1 </dev/null || step_status=$?
  if [ -n "$ticker" ]; then
    kill "$ticker"
    wait "$ticker" 2>/dev/null || true
    printf '\r\033[K' >&2
  fi
  return "$step_status"
}

show_clock() {
  seconds=0
  while kill -0 $$ 2>/dev/null; do
    printf '\r\033[Kcourse: %s (%d s so far)' "$activity" "$seconds" >&2
    sleep 1 >/dev/null 2>&1
    seconds=$((seconds + 1))
  done
}

# show_log_end LOG: for a step that failed.
show_log_end() { grep -v '^\[[0-9]*/[0-9]*\] ' "$1" | tail -n 40 >&2; }
