#include <cstdint>
#include <string>
#include <vector>

#include "tests/lessons/00_first_program/first_checks.hpp"

namespace hostside::grading::smallest_factor_grader {
namespace {

std::string calculated_line(int number) {
  int factor = 2;
  while (number % factor != 0) ++factor;
  return factor == number ? fmt::format("{} is prime\n", number)
                          : fmt::format("{} = {} * {}\n", number, factor, number / factor);
}

void expect_factors(const std::vector<int>& numbers, ProgramStart start = {}) {
  std::string calculated;
  for (const int number : numbers) {
    start.arguments.push_back(std::to_string(number));
    calculated += calculated_line(number);
  }
  const ProgramRun run = run_answer(start);
  expect_success(run);
  expect_text_like_reference(
      run.output, run_reference({.arguments = start.arguments}).output, calculated,
      {.rule = "wrong-result",
       .message = "the output is wrong",
       .why = "Each argument needs one line, in the order of the arguments. Check the size of each "
              "copy in bytes, the number of blocks, and the last factor that a thread tries.",
       .at = "main"});
}

void expect_refused(const std::vector<std::string>& arguments, const std::string& cause) {
  const ProgramRun run = run_answer({.arguments = arguments});
  expect_clear_failure(run, cause);
  expect(run.output.empty(),
         {.rule = "output-after-bad-input",
          .message = fmt::format("`{}` printed on stdout, although {}", run.command, cause),
          .why = "Check all of the arguments before you print any result.",
          .at = "main"});
}

}  // namespace

GRADE_PROGRAM(smallest_factor, "prints the example", "the-five-steps") {
  expect_factors({91, 97, 12});
}

GRADE_PROGRAM(smallest_factor, "handles the smallest and largest numbers, and squares",
              "the-five-steps") {
  expect_factors({2});
  expect_factors({3, 4, 9, 49, 997 * 997, 999983, 1000000, random_between(5, 99999)});
}

GRADE_PROGRAM(smallest_factor, "handles more numbers than one block has threads",
              "the-last-block") {
  expect_factors(random_values(random_between(1025, 1100), 2, 999));
}

GRADE_PROGRAM(smallest_factor, "searches for the factors in a kernel", "the-five-steps", "[sim]") {
  // None is prime, so a kernel has a result to write for each, in any design.
  const std::vector<int> numbers{15, 77, 143, 221, 323, 437};
  const auto expect_results_from_kernels = [&] {
    std::uint64_t writes = 0;
    for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
      const sim::KernelActivity activity = simulator().activity(launch.id);
      writes += activity.global_writes + activity.global_atomics;
    }
    expect(writes >= numbers.size(),
           {.rule = "not-on-the-gpu",
            .message = fmt::format("kernels wrote {} results for {} numbers that are not prime",
                                   writes, numbers.size()),
            .why = "The search for factors must run on the GPU.",
            .at = "main"});
  };
  expect_factors(numbers, {.before = [] { simulator().set_device_count(1); },
                           .after = expect_results_from_kernels});
}

GRADE_PROGRAM(smallest_factor, "refuses bad arguments", "find-the-smallest-factor") {
  expect_refused({}, "there is no argument");
  // The fourth is 7 after it has been cut to 32 bits.
  for (const char* bad : {"1", "-7", "1000001", "4294967303", "ten", "12x", "2.5", ""}) {
    expect_refused({"6", bad}, fmt::format("'{}' is not a whole number from 2 to 1000000", bad));
  }
}

GRADE_PROGRAM(smallest_factor, "reports that there is no GPU", "check-every-call") {
  expect_failure_with_no_gpu({.arguments = {"91"}});
}

GRADE_PROGRAM(smallest_factor, "reports any call or launch that fails", "check-every-call",
              "[sim]") {
  expect_every_call_checked({.arguments = {"91", "97"}});
}

}  // namespace hostside::grading::smallest_factor_grader
