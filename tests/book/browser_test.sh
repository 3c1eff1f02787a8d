#!/bin/sh
# browser_test.sh SITE: runs browser_test.html on a book that has been built. It needs Chromium.
set -eu
browser=$(command -v chromium || command -v google-chrome) || {
  echo "Skipped, because neither chromium nor google-chrome is installed."
  exit 77
}
profile=$(mktemp -d)
trap 'rm -rf "$profile"' EXIT
cp "$(dirname -- "$0")/browser_test.html" "$profile"
ln -s "$(readlink -f -- "$1")" "$profile/site"

# Chromium's sandbox does not start as root, and the only pages are the book's own.
"$browser" --headless --no-sandbox --disable-background-networking --user-data-dir="$profile/data" \
  --allow-file-access-from-files --virtual-time-budget=60000 \
  --dump-dom "file://$profile/browser_test.html" >"$profile/page" 2>"$profile/log" || cat "$profile/log"
sed -n 's/.*<output>\(.*\)<\/output>.*/\1/p' "$profile/page"
grep -q '<output>Passed.</output>' "$profile/page"
