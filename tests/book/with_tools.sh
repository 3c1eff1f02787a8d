#!/bin/sh
# with_tools.sh COMMAND...: runs it with the book's tools, for a ctest that ./course did not start.
set -eu
root=$(readlink -f -- "$(dirname -- "$0")/../..")
. "$root/common/build/toolchain/common.sh"
. "$root/common/build/toolchain/micromamba.sh"
. "$root/common/build/toolchain/environment.sh"
. "$root/common/build/toolchain/book.sh"

use_book_tools
exec "$@"
