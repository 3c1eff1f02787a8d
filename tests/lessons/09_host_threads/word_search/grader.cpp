#include <string>
#include <vector>

#include "tests/lessons/09_host_threads/pool_checks.hpp"

namespace hostside::grading::word_search_grader {
namespace {

/// Few different letters, so that short words occur often and overlap.
std::string random_letters(std::size_t count) {
  const std::vector<char> letters = random_values(count, 'a', 'c');
  return {letters.begin(), letters.end()};
}

/// A text file, the words to look for, and the right output.
struct Search {
  Search(const std::string& text, const std::vector<std::string>& words) {
    write_bytes("text.txt", text);
    for (const std::string& word : words) {
      int count = 0;
      for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        ++count;
      }
      arguments.push_back(word);
      output += fmt::format("{} {}\n", count, word);
    }
  }

  void expect_right(const ProgramRun& run) {
    if (reference_output.empty()) reference_output = run_reference({.arguments = arguments}).output;
    expect_success(run);
    expect_text_like_reference(
        run.output, reference_output, output,
        {.rule = "wrong-result", .message = "the output is wrong", .at = "main"});
  }

  std::vector<std::string> arguments{"text.txt"};
  std::string output;
  std::string reference_output;
};

Search search_for(std::size_t word_count) {
  std::vector<std::string> words(word_count);
  for (std::string& word : words) word = random_letters(random_between(1, 4));
  return {random_letters(random_between(300, 500)), words};
}

void expect_status_1(const ProgramRun& run) {
  expect(run.status == 1,
         {.rule = "wrong-status",
          .message = fmt::format("`{}` ended with status {}, not 1", run.command, run.status),
          .at = "main"});
}

}  // namespace

GRADE_PROGRAM(word_search, "counts one word", "acquire-and-release") {
  const std::string text = random_letters(512);
  Search longest(text, {text.substr(480)});
  longest.expect_right(run_answer({.arguments = longest.arguments}));
  Search nothing("", {"a"});
  nothing.expect_right(run_answer({.arguments = nothing.arguments}));
}

GRADE_PROGRAM(word_search, "gives each of many words its own count", "what-threads-do-share") {
  Search search = search_for(24);
  search.expect_right(run_answer({.arguments = search.arguments}));
}

GRADE_PROGRAM(word_search, "runs two workers on each GPU at the same time", "what-a-thread-owns",
              "[sim]") {
  Search search = search_for(10);
  for (const int devices : {1, 2, 3}) {
    search.expect_right(run_with_all_workers_launching(search.arguments, devices, 2));
  }
}

GRADE_PROGRAM(word_search, "does not make one worker wait for another",
              "a-default-stream-for-each-thread", "[sim]") {
  Search search = search_for(32);
  search.expect_right(run_with_independent_workers(search.arguments, 32));
  search.expect_right(run_with_one_slow_worker(search.arguments, wait_calls));
}

GRADE_PROGRAM(word_search, "prints the first count while later words are being counted",
              "a-pool-of-workers", "[sim]") {
  Search search = search_for(32);
  const std::string first_line = search.output.substr(0, search.output.find('\n') + 1);
  search.expect_right(run_with_late_launches_stopped(search.arguments, first_line));
}

GRADE_PROGRAM(word_search, "reports bad input", "hunt-a-word-gets-the-wrong-count") {
  write_bytes("text.txt", "abc");
  const auto expect_refused = [](const std::vector<std::string>& arguments, const char* cause) {
    const ProgramRun run = run_answer({.arguments = arguments});
    expect_clear_failure(run, cause);
    expect_status_1(run);
  };
  expect_refused({"text.txt"}, "no word was given");
  expect_refused({"missing.txt", "a"}, "the file does not exist");
  expect_refused({"text.txt", "a", ""}, "a word is empty");
  expect_refused({"text.txt", std::string(33, 'a')}, "a word has 33 bytes");
}

GRADE_PROGRAM(word_search, "reports a CUDA call that fails", "errors-stay-on-their-thread",
              "[sim]") {
  const Search search = search_for(3);
  run_with_each_call_failing(
      {.arguments = search.arguments, .before = [] { simulator().set_device_count(1); }},
      [&](const ProgramRun& run) {
        expect_failed_call_reported(run);
        expect_status_1(run);
        expect(search.output.starts_with(run.output),
               {.rule = "wrong-result",
                .message = "this call failed, and the program printed a wrong line",
                .at = *run.failed_call});
      });
}

}  // namespace hostside::grading::word_search_grader
