#!/bin/sh
# Later steps of the capstone use finished copies of steps 1 and 2. Each copy must match that step's
# solution, and no file that a student is handed may show a step's answer. Start it at the root.
set -eu

lesson=lessons/12_capstone solutions=solutions/12_capstone copies=tests/lessons/12_capstone

fail() {
  echo "$1"
  exit 1
}

# check_copy COPY SOLUTION: each line of the copy is a line of the solution.
check_copy() {
  lines=$(sed -E 's/^static __global__/__global__/; /^(#pragma once|\/\/ Step |$)/d' \
    "$copies/$1") || fail "cannot read $1"
  [ -n "$lines" ] || fail "$1 has no code"
  status=0
  printf '%s\n' "$lines" | grep -Fxvf "$solutions/$2" || status=$?
  case $status in
    0) fail "$1 has the lines above, and the solution $2 does not" ;;
    1) ;;
    *) fail "cannot read the solution $2" ;;
  esac
}

# Prints the code that only the solution has. Short lines occur in any program, and are left out.
answer_lines() {
  awk '/^#ifdef STARTER/ { in_starter = 1; next }
       /^#ifndef STARTER/ { in_answer = 1; next }
       /^#else/ { in_answer = in_starter; in_starter = 0; next }
       /^#endif/ { in_answer = in_starter = 0; next }
       in_answer { sub(/ *\/\/.*/, ""); sub(/^ +/, ""); if (length($0) >= 40) print }' "$1"
}

check_hidden() {
  lines=$(answer_lines "$solutions/$1") || fail "cannot read the solution $1"
  [ -n "$lines" ] || fail "found no answer in the solution $1"
  status=0
  grep -rnF -e "$lines" "$lesson" || status=$?
  case $status in
    0) fail "the lines above are from the answer to $1" ;;
    1) ;;
    *) fail "cannot read $lesson" ;;
  esac
}

check_copy finished_ring.hpp ring.cpp
check_copy finished_serve.cuh worker.cu
for step in ring.cpp worker.cu futures.cu job_server.cu; do check_hidden $step; done
