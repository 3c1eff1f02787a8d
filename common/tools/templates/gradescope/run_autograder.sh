#!/bin/sh
# Gradescope copies this to /autograder, and runs it there for each submission.
set -eu
exercises='@EXERCISES@'
top=$(cd "$(dirname "$0")" && pwd)
results=$top/results/results.json
cd "$top/source/hostside"
export HOSTSIDE_CACHE_DIR="${HOSTSIDE_CACHE_DIR:-$PWD/.cache}"

# A container sees all of its host's cores, and has the memory for few compilers.
# Gradescope discards all results at its own timeout, so grading stops before that.
rm -f "$results"
./course grade "$exercises" --from "$top/submission" --seed '@SEED@' --confined --jobs 2 \
  --time-limit '@SECONDS@' --gradescope "$results" || true

# With no results, Gradescope shows that the autograder failed, which is fairer than a zero.
test -s "$results"
