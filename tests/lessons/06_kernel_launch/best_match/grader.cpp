#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/program.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"

namespace hostside::grading::best_match_grader {
namespace {

struct Search {
  std::vector<int> signal;
  std::vector<int> pattern;
  bool squared = false;
  int offset = 0;
  int first = 0;
};

Search random_search(std::size_t positions, std::size_t length) {
  return {random_values(positions + length - 1, -32768, 32767),
          random_values(length, -32768, 32767)};
}

void put_pattern_at(Search& search, int position) {
  std::ranges::copy(search.pattern, search.signal.begin() + position);
}

/// Also writes the two files.
ProgramStart start_of(const Search& search) {
  write_bytes("signal.txt", fmt::format("{}\n", fmt::join(search.signal, "\n")));
  write_bytes("pattern.txt", fmt::format("{}", fmt::join(search.pattern, " ")));
  std::vector<std::string> words{"signal.txt", "pattern.txt"};
  if (search.squared) words.emplace_back("--squared");
  if (search.offset != 0) words.insert(words.end(), {"--offset", std::to_string(search.offset)});
  if (search.first != 0) words.insert(words.end(), {"--from", std::to_string(search.first)});
  return {.arguments = words};
}

std::string calculate(const Search& search) {
  std::pair<long long, std::size_t> best{LLONG_MAX, 0};
  for (std::size_t p = search.first; p + search.pattern.size() <= search.signal.size(); ++p) {
    long long cost = 0;
    for (std::size_t k = 0; k < search.pattern.size(); ++k) {
      const long long term = std::abs(search.signal[p + k] + search.offset - search.pattern[k]);
      cost += search.squared ? term * term : term;
    }
    best = std::min(best, {cost, p});
  }
  return fmt::format("position {} cost {}\n", best.second, best.first);
}

void compare(const Search& search, const ProgramStart& start) {
  const ProgramRun run = run_answer(start);
  expect(run.status == 0,
         {.rule = "program-failed",
          .message = fmt::format("`{}` ended with exit status {} for a pattern of {} samples",
                                 run.command, run.status, search.pattern.size()),
          .why = "This input is valid. Every pattern of 1 to 15,000 samples must work.",
          .at = "main"});
  expect_text_like_reference(run.output, run_reference({.arguments = start.arguments}).output,
                             calculate(search),
                             {.rule = "wrong-result",
                              .message = fmt::format("`{}` printed a wrong result", run.command),
                              .at = "main"});
}

void compare(const Search& search) { compare(search, start_of(search)); }

void expect_parallel_search(std::uint64_t positions, std::uint64_t length) {
  expect_many_blocks("main");
  const auto launches = answer_operations(sim::Operation::Kind::kernel);
  expect(
      launches.size() <= 2,
      {.rule = "too-many-launches",
       .message = fmt::format("made {} launches, and the limit is 2", launches.size()),
       .why = "The blocks of one launch can run at the same time. Launches in one stream cannot.",
       .at = launches.back()});
  const std::uint64_t reads = total_activity(&sim::KernelActivity::global_reads);
  const std::uint64_t terms = positions * length;
  expect(reads >= positions, {.rule = "work-not-on-gpu",
                              .message = "the kernels did not read the whole signal",
                              .at = launches.back()});
  expect(
      reads <= terms * 3 / 2,
      {.rule = "shared-memory-unused",
       .message =
           fmt::format("read global memory {} times for {} positions and a pattern of {} samples",
                       reads, positions, length),
       .why = "All threads of a block need the same pattern, so they read it from shared memory.",
       .at = launches.back()});
  const std::uint64_t bytes = bytes_copied().down;
  expect(bytes < positions,
         {.rule = "too-many-bytes-copied",
          .message = fmt::format("downloaded {} bytes for {} positions", bytes, positions),
          .why = "The GPU must compare the costs, so that the host needs only a few results.",
          .at = "main"});
}

}  // namespace

GRADE_PROGRAM(best_match, "finds the position with the lowest cost", "shared-memory") {
  for (const int positions : {1000, 256, 1}) {
    Search search = random_search(positions, random_between(1, 40));
    search.squared = positions == 256;
    compare(search);
  }
}

GRADE_PROGRAM(best_match, "finds a match at the end, and the first of equal matches",
              "threads-blocks-and-grids") {
  Search search = random_search(513, 8);
  for (const int position : {512, 511 - 8, 320, 289, 0}) {
    put_pattern_at(search, position);
    compare(search);
  }
}

GRADE_PROGRAM(best_match, "follows --offset and --from", "launching-through-the-driver") {
  Search search = random_search(600, 20);
  search.offset = 40;
  compare(search);
  search.offset = -40;
  compare(search);
  search.offset = 0;
  search.first = random_between(100, 300);
  put_pattern_at(search, search.first - 1);
  compare(search);
  search.offset = -65535;
  search.squared = true;
  compare(search);
}

GRADE_PROGRAM(best_match, "accepts patterns of up to 15,000 samples", "more-than-48-kib") {
  // The first two are the ends of the range in which the static array decides about 48 KiB.
  for (const int length : {11'265, 12'288, 15'000}) {
    Search search = random_search(3, length);
    search.squared = length == 12'288;
    compare(search);
  }
}

GRADE_PROGRAM(best_match, "still searches in parallel, with the pattern in shared memory",
              "shared-memory", "[sim]") {
  constexpr int positions = 5000;
  constexpr int length = 32;
  const Search search = random_search(positions, length);
  ProgramStart start = start_of(search);
  start.after = [] { expect_parallel_search(positions, length); };
  compare(search, start);
}

GRADE_PROGRAM(best_match, "still refuses bad input", "hunt-the-best-match") {
  const auto expect_refused = [](const Search& search, const std::string& cause) {
    expect_clear_failure(run_answer(start_of(search)), cause);
  };
  expect_refused({{1, 2}, {1, 2, 3}}, "the pattern is longer than the signal");
  expect_refused({{1, 2}, {}}, "the pattern is empty");
  expect_refused({{1, 32768}, {1}}, "a sample is too large");
  expect_refused({.signal = {1, 2}, .pattern = {1}, .offset = 65536}, "the offset is too large");
  expect_refused({.signal = {1, 2}, .pattern = {1}, .first = 2}, "--from is past the end");
  expect_refused(random_search(1, 15'001), "the pattern has 15,001 samples");
  expect_clear_failure(run_answer({.arguments = {"missing.txt", "pattern.txt"}}),
                       "missing.txt does not exist");
  expect_clear_failure(run_answer({}), "it has no arguments");
}

GRADE_PROGRAM(best_match, "still reports a failed CUDA call", "hunt-the-best-match", "[sim]") {
  run_with_each_call_failing(start_of(random_search(10, 4)), expect_failed_call_reported);
}

}  // namespace hostside::grading::best_match_grader
