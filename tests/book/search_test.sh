#!/bin/sh
# search_test.sh SITE: runs search_test.js on the search of a book that has been built.
set -eu
root=$(readlink -f -- "$(dirname -- "$0")/../..")
. "$root/common/build/toolchain/common.sh"
. "$root/common/build/toolchain/micromamba.sh"
. "$root/common/build/toolchain/environment.sh"
. "$root/common/build/toolchain/book.sh"

use_quickjs
exec "$HOSTSIDE_QUICKJS" --include "$1/search-index.js" --include "$1/ranking.js" \
  --script "$root/tests/book/search_test.js"
