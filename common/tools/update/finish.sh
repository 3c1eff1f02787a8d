#!/bin/sh
# finish.sh CHECKOUT: carries out the update that journal.cpp wrote down beside this copy of the
# script. Every step can be repeated. It is a script because half a course may not compile.
set -eu

journal=$(readlink -f -- "${0%/*}")
read -r backups <"$journal/backups"
backups=${journal%/*}/$backups
cd "$1"

stopped() {
  echo "The update stopped before its end. Nothing is lost. Fix the problem above, and then run"
  echo "./course to finish the update. To cancel the update instead, delete $journal,"
  echo "and copy back the files in $backups."
  exit 2
} >&2

exists() { [ -f "$1" ] || [ -L "$1" ]; }

same() {
  if [ -L "$1" ] || [ -L "$2" ]; then
    [ "$(readlink -- "$1")" = "$(readlink -- "$2")" ]
  elif [ -f "$1" ]; then
    cmp -s -- "$1" "$2"
  else
    [ ! -f "$2" ]
  fi
}

# place NEW PATH: a reader sees the old file or the new, never a part.
place() {
  mkdir -p -- "$(dirname -- "$2")" && rm -f -- "$2.partial" && cp -P -- "$1" "$2.partial" &&
    { [ -L "$1" ] || sync -- "$2.partial"; } && mv -fT -- "$2.partial" "$2"
}

while IFS= read -r path; do
  new=$journal/new/$path
  if ! same "$path" "$backups/$path" && ! same "$path" "$new"; then
    echo "You have changed $path since the update began, so it stays as it is." >&2
    exists "$new" || continue
    place "$new" "$path.new" || stopped
    echo "The update's version is $path.new." >&2
  elif exists "$new"; then
    place "$new" "$path" || stopped
  elif exists "$path"; then
    rm -f -- "$path" || stopped
  fi
  exists "$path" || rmdir -p -- "$(dirname -- "$path")" 2>/dev/null || true
done <"$journal/paths"

if [ -f "$journal/commits" ]; then
  read -r from to <"$journal/commits"
  if [ "$(git rev-parse HEAD)" = "$from" ]; then
    git update-ref -m 'course update' HEAD "$to" "$from" || stopped
  fi
  # If the student has committed since, the next update merges again.
  if [ "$(git rev-parse HEAD)" = "$to" ]; then
    git diff --name-only --no-renames -z "$from" "$to" |
      xargs -0 -r git --literal-pathspecs reset --quiet "$to" -- || stopped
  fi
fi

place "$journal/release.tar" "${journal%/*}/release.tar" || stopped
cat "$journal/report"

# In one step, so that a half-deleted journal is never carried out.
rm -rf "$journal.done"
mv -T "$journal" "$journal.done" || stopped
rm -rf "$journal.done"
