#!/bin/sh
# from_old_release.sh FOLDER: a student on an old release has answered every exercise, and updates
# to this repository's HEAD with that release's own program. First in a clone, then in a ZIP copy.
# It builds and grades two courses, so no other test runs it. FOLDER keeps the old release, built
# and graded, for the next run.
set -eu

release=894e453
project=$(readlink -f -- "$(dirname -- "$0")/../..")
mkdir -p -- "${1:?Name a folder to work in}"
work=$(readlink -f -- "$1")
# A build folder cannot move, so each copy is put at this one path.
copy=$work/copy
unset HOSTSIDE_BUILD_DIR HOSTSIDE_STATE_DIR

failures=0
wrong() {
  echo "FAILED: $*"
  failures=$((failures + 1))
}

without_starter_code() {
  awk '/^ *# *if/ { kind[++depth] = /ifdef STARTER/ ? "starter" : /ifndef STARTER/ ? "solution" : "" }
       { ours = /^ *# *(if|else|endif)/ && kind[depth] != "" }
       ours && /else/ { kind[depth] = kind[depth] == "starter" ? "solution" : "starter" }
       /^ *# *endif/ { kind[depth--] = "" }
       { for (i = 1; i <= depth; i++) if (kind[i] == "starter") next }
       !ours' "$1"
}

# Prints the files of the exercises that `./course list` shows as passed.
passed_files() {
  ./course list --json | tr -d ' \n' | sed 's/"id":/\n/g' |
    sed -n 's/^"[^"]*","file":"\([^"]*\)","status":"passed".*/\1/p' | sort
}

prepare_old_release() {
  rm -rf "$copy"
  git clone -q --no-checkout "$project" "$copy"
  cd "$copy"
  git checkout -q -B student $release
  for solution in solutions/*/*.cpp solutions/*/*.cu; do
    answer=lessons/${solution#solutions/}
    if grep -q STARTER "$solution"; then without_starter_code "$solution" >"$answer"; fi
  done
  ./course hint scoped_context --yes >/dev/null
  ./course grade all --backend sim
  passed_files >"$work/answers"
  [ "$(wc -l <"$work/answers")" -eq 68 ]
  cd "$work"
  mv "$copy" "$work/old"
}

# check_update FORM SOURCE
check_update() {
  echo "== $1"
  cd "$work"
  rm -rf "$copy"
  cp -a old "$copy"
  cd "$copy"
  if [ "$1" = zip ]; then rm -rf .git; fi
  ./course update --from "$2" >"$work/$1.report"
  echo "The old program left $(find lessons -name '*.new*' | wc -l) new starters."

  passed_files | diff "$work/answers" - || wrong "passes are no longer listed"
  cmp .course/progress.json "$work/old/.course/progress.json" || wrong "the progress has changed"
  ./course hint scoped_context >"$work/hints"
  grep -qi 'hint 2' "$work/hints" || wrong "the hint that was seen is forgotten"
  find lessons -name '*.new*' | grep . && wrong "new starters are left"
  for folder in common docs solutions tests; do
    diff -r "$folder" "$work/newer/$folder" || wrong "$folder is not the newer course's"
  done

  # The same bytes get the same verdict, so the second copy grades only those that differ.
  to_grade=
  while IFS= read -r answer; do
    cmp "$answer" "$work/old/$answer" || wrong "$answer has changed"
    cmp -s "$answer" "$work/graded/$answer" || to_grade=$to_grade,$answer
  done <"$work/answers"
  if [ -n "$to_grade" ]; then
    ./course grade "${to_grade#,}" --backend sim || wrong "an answer no longer passes"
  else
    echo "Each answer is the same as in the clone, where it was graded."
  fi
  mkdir -p "$work/graded"
  cp -R lessons "$work/graded"
}

[ -d "$work/old" ] || prepare_old_release
rm -rf "$work/newer" "$work/graded"
git clone -q "$project" "$work/newer"
git -C "$work/newer" archive --prefix=hostside/ -o "$work/newer.zip" HEAD
check_update clone "$work/newer"
check_update zip "$work/newer.zip"
echo "$failures checks failed."
[ $failures -eq 0 ]
