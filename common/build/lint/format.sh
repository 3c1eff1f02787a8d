#!/bin/sh
# format.sh [--fix] [FILE | FOLDER]...: checks, or corrects, the layout of C++ and CUDA files.
set -eu
root=$(readlink -f -- "$(dirname -- "$0")/../../..")
. "$root/common/build/lint/common.sh"

action=--dry-run
if [ "${1:-}" = --fix ]; then
  action=-i
  shift
fi
list_files "$@"
keep_files "$format_files"
[ "$count" -gt 0 ] || fail "clang-format has no file to check."
use_linters

if ! for_files "$HOSTSIDE_LINTERS/clang-format" --style="file:$root/.clang-format" --Werror $action; then
  echo "clang-format: failed. common/build/lint/format.sh --fix corrects the layout."
  exit 1
fi
echo "clang-format: $count files are clean"
