#!/bin/sh
# record_release.sh COPY STATE_DIR: saves the course as it arrived, in STATE_DIR/release.tar. A copy
# with no git history needs it, so that an update can tell your changes from the course's.
set -eu

mkdir -p -- "$2"
state=$(readlink -f -- "$2")
cd -- "$1"

# Someone may have changed files already, and those must be left out. They are newer than the rest.
arrived=$(find common -type f -printf '%Ts\n' | sort -n | tail -n 1)
latest=$((arrived + 10))
if [ -d "$state/backups/update-1" ]; then
  # An update wrote these files, which can take minutes. Its last step changed the state folder.
  latest=$(stat -c %Y "$state")
  [ "$latest" -le $((arrived + 600)) ] || latest=$((arrived + 600))
  [ "$latest" -ge "$arrived" ] || latest=$arrived
fi

partial=$state/release.tar.$$
trap 'rm -f "$partial"' EXIT
{
  find . -maxdepth 1 -type f -size -100k ! -newermt "@$((latest + 1))" -print0
  find .ci .devcontainer .github .vscode common docs lessons solutions tests \
    -type f ! -newermt "@$((latest + 1))" -print0 2>/dev/null || true
} | tar -cf "$partial" --null -T -
sync -- "$partial"
mv "$partial" "$state/release.tar"
