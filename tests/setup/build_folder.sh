#!/bin/sh
# Configuring, building and handing over.
. "$(dirname -- "$0")/machine.sh"

test_the_program_gets_the_arguments_and_folder_but_not_the_lock() {
  install_system_toolchain 13.0
  mkdir elsewhere
  ln -s "$checkout/course" elsewhere/link
  cd elsewhere || exit
  exits 3 on_machine PROGRAM_STATUS=3 ./link run 'a b.cu' -- '' '*'
  has out "program in $scratch/elsewhere with <run> <a b.cu> <--> <> <*>"
  expect [ ! -e "$scratch/program-saw-lock" ]
}

test_a_first_run_shows_progress_and_a_second_is_silent() {
  install_conda micromamba
  mkdir -p "$checkout/lessons/01_a" "$checkout/lessons/02_b"
  touch "$checkout/lessons/01_a/README.md" "$checkout/lessons/02_b/README.md"
  exits 0 course
  has err 'while you wait, read lessons/01_a/README.md'
  has err "building the course's tools, about a minute"
  lacks err Linking
  has target first_verdict
  forget_calls
  fake nvidia-smi "echo nvidia-smi >>'$scratch/calls'"
  exits 0 course
  expect [ ! -s err ]
  expect [ ! -s calls ]
}

test_a_changed_course_is_built_again_and_only_as_far_as_the_command_needs() {
  install_conda micromamba
  exits 0 course --backend sim grade
  has target first_verdict
  change_the_course
  forget_calls
  exits 0 course list
  expect [ "$(cat calls)" = 'cmake build' ]
  expect [ "$(cat target)" = course ]
}

test_a_folder_configured_by_hand_is_respected() {
  install_system_toolchain 13.0
  install_conda micromamba
  mkdir own
  mv "$bin/cmake" "$bin/nvcc" own
  cd "$checkout" || exit
  exits 0 on_machine CUDACXX="$scratch/own/nvcc" "$scratch/own/cmake" --preset default -B "$PWD/build"
  forget_calls
  exits 0 course
  expect [ "$(cat "$scratch/calls")" = 'cmake build' ]
}

test_a_moved_or_copied_checkout_is_configured_again() {
  install_conda micromamba
  exits 0 course
  cp -R "$checkout" copied
  exits 0 on_machine copied/course
  has copied/build/CMakeCache.txt "CMAKE_HOME_DIRECTORY:INTERNAL=$scratch/copied"
  mv "$checkout" moved
  exits 0 on_machine moved/course
  has moved/build/CMakeCache.txt "CMAKE_HOME_DIRECTORY:INTERNAL=$scratch/moved"
  times_in calls create 1
}

test_a_removed_system_toolchain_is_replaced() {
  install_system_toolchain 13.0
  install_conda micromamba
  exits 0 course
  rm "$bin/nvcc"
  exits 0 course
  has configure-environment "CUDACXX=$cache/"
}

test_the_build_folder_can_be_elsewhere() {
  install_system_toolchain 13.0
  exits 0 course_with 'HOSTSIDE_BUILD_DIR=my build'
  expect [ -x 'my build/bin/course' ]
  expect [ ! -e "$checkout/build" ]
  has program-environment "HOSTSIDE_BUILD_DIR=$scratch/my build"
}

test_an_unwritable_build_folder_is_explained() {
  : >"$checkout/build"
  exits 2 course
  has err HOSTSIDE_BUILD_DIR
}

test_a_failed_build_never_runs_the_old_program() {
  install_system_toolchain 13.0
  exits 0 course
  change_the_course
  : >build-fails
  exits 2 course
  has err 'error: a made-up one'
  expect [ ! -s out ]
}

test_only_update_goes_on_after_a_failed_build() {
  install_system_toolchain 13.0
  exits 0 course
  change_the_course
  : >build-fails
  exits 0 course Update
  has out '<Update>'
  exits 2 course list
  has err './course doctor'
}

test_a_download_with_no_execute_bits_gets_them_back() {
  install_system_toolchain 13.0
  printf '#!/bin/sh\n' >"$checkout/common/tool.sh"
  chmod -x "$checkout/course"
  exits 0 on_machine /bin/sh "$checkout/course" list
  has out '<list>'
  expect [ -x "$checkout/course" ]
  expect [ -x "$checkout/common/tool.sh" ]
  expect [ ! -x "$checkout/common/build/toolchain/common.sh" ]
}

test_the_first_start_records_the_release_and_finishes_an_old_update() {
  install_system_toolchain 13.0
  for tool in sort stat tar; do ln -s "$(command -v $tool)" "$bin"; done
  mkdir -p "$checkout/common/tools/update" "$checkout/lessons" "$checkout/.course/backups/update-1"
  cp "$project/common/tools/update/record_release.sh" "$checkout/common/tools/update"
  touch "$checkout/lessons/given.md" "$checkout/.course"
  touch -d '1 minute' "$checkout/lessons/changed.md"
  exits 0 course list
  has err '<finish-old-update>'
  tar -tf "$checkout/.course/release.tar" >recorded
  has recorded lessons/given.md
  lacks recorded lessons/changed.md
  exits 0 course list
  lacks err '<finish-old-update>'
}

test_an_unfinished_update_is_finished_before_anything_is_read() {
  install_system_toolchain 13.0
  for tool in sh cmp dirname; do ln -s "$(command -v $tool)" "$bin"; done
  journal=$checkout/.course/update part=common/build/toolchain/build.sh
  mkdir -p "$journal/new/${part%/*}"
  : >"$journal/release.tar"
  mv "$checkout/$part" "$journal/new/$part"
  echo $part >"$journal/paths"
  echo backups/update-1 >"$journal/backups"
  echo 'Updated the course' >"$journal/report"
  cp "$project/common/tools/update/finish.sh" "$journal"
  exits 0 course list
  has out '<list>'
  has err 'Updated the course'
  expect [ ! -e "$journal" ]
}

run_cases bare_machine
