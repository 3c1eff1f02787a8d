#!/bin/sh
# The scripts that other tests rely on must fail when something is wrong or missing.
. "$(dirname -- "$0")/cases.sh"

# catch2_binary LISTING CASE: makes a stand-in, which runs these commands.
catch2_binary() {
  printf '%s\n' '#!/bin/sh' "case \$1 in --list-tests) $1 ;; *) $2 ;; esac" >binary
  chmod +x binary
}

test_a_binary_must_list_cases_and_pass_them() {
  run=$project/tests/run_each_case.sh
  catch2_binary 'echo a; echo b' true
  exits 0 sh "$run" ./binary
  has out '2 passed, 0 failed'
  catch2_binary 'echo a' false
  exits 1 sh "$run" ./binary
  for listing in true 'echo a; exit 1'; do
    catch2_binary "$listing" true
    exits 1 sh "$run" ./binary
    has out 'cannot list its cases'
  done
}

test_both_output_and_status_must_be_right() {
  run=$project/tests/expect_output.sh
  exits 0 sh "$run" 3 'all *' sh -c 'echo all right; exit 3'
  exits 1 sh "$run" 0 right sh -c 'echo right; exit 3'
  exits 1 sh "$run" 0 right sh -c 'echo right; echo more >&2'
}

test_given_code_must_match_the_solution_and_show_no_answer() {
  run=$project/tests/lessons/12_capstone/check_given.sh
  given=lessons/12_capstone/given solutions=solutions/12_capstone copies=tests/lessons/12_capstone
  mkdir -p $given $solutions $copies
  answer='const int a_line_that_only_the_answer_has = 1;'
  for file in $copies/finished_ring.hpp $copies/finished_serve.cuh $solutions/ring.cpp \
    $solutions/worker.cu $solutions/futures.cu $solutions/job_server.cu; do
    printf '%s\n' '#ifdef STARTER' '#else' "$answer" '#endif' | tee right >"$file"
  done
  exits 0 sh "$run"
  for file in "$copies"/* "$solutions"/*; do
    rm "$file"
    exits 1 sh "$run"
    for text in '' 'int b;'; do
      echo "$text" >"$file"
      exits 1 sh "$run"
    done
    cp right "$file"
  done
  for file in $given/ring.hpp lessons/12_capstone/job_server.cu; do
    echo "  $answer" >"$file"
    exits 1 sh "$run"
    has out 'from the answer'
    rm "$file"
  done
}

test_a_page_of_waits_must_agree_with_the_recording() {
  run=$project/tests/reference/check_waits.awk
  printf '%s\n' '|---|' '| waited <!-- copy large --> |' >page
  printf '%s\n' '[copy]' 'large => waited' >recording
  exits 0 awk -f "$run" recording page
  exits 1 awk -f "$run" recording /dev/null
  exits 1 awk -f "$run" /dev/null page
  sed -i s/waited/returned/ recording
  exits 1 awk -f "$run" recording page
}

test_a_script_must_have_cases_and_none_may_be_missed() {
  printf '%s\n' ". '$project/tests/setup/cases.sh'" 'run_cases true' >script
  exits 1 sh ./script
  sed -i '1a test_one() { true; }' script
  exits 0 sh ./script
  sed -i '1a test_GPU () { false; true; }' script
  exits 1 sh ./script
  has out '1 passed, 1 failed'
}

run_cases true
