#!/bin/sh
# A right answer that includes an unfinished earlier one must be told which exercise to finish.
# usage: check_earlier_step.sh COURSE
set -eu
answers=$(mktemp -d)
trap 'rm -rf "$answers"' EXIT
mkdir "$answers/lessons"
cp -R solutions/14_allocators solutions/16_inference_engine "$answers/lessons"
sed -i -e '0,/^#ifdef STARTER/s//#define STARTER\n&/' -e '$a #undef STARTER' \
  "$answers/lessons/16_inference_engine/decode_step.cu"

verdict=$("$1" grade step_graph --from "$answers" --backend sim --json) && exit 1
echo "$verdict"
echo "$verdict" | grep -m 1 '"rule"' | grep -q '"earlier-step-unfinished"'
echo "$verdict" | grep -q 'your answer to 16_inference_engine/decode_step does not work yet'
