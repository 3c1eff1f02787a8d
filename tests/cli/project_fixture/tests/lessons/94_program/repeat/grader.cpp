#include "common/grading/program.hpp"

namespace hostside::grading::repeat_grader {

GRADE_PROGRAM(repeat, "repeats the line", "through-the-device") {
  const ProgramStart start{.arguments = {"2"}, .input = "a line\n"};
  const ProgramRun run = run_answer(start);
  expect_success(run);
  expect_text_like_reference(run.output, run_reference(start).output, "a line\na line\n",
                             {.rule = "wrong-result", .message = "wrong output", .at = "main"});
}

GRADE_PROGRAM(repeat, "copies twice a line", "through-the-device", "[sim]") {
  const auto count_copies = [] {
    expect(answer_operations(sim::Operation::Kind::copy).size() == 6,
           {.rule = "copy-count", .message = "did not copy six times", .at = "main"});
  };
  run_answer({.arguments = {"3"}, .input = "a line\n", .after = count_copies});
}

GRADE_PROGRAM(repeat, "reports failures", "through-the-device", "[sim]") {
  expect_clear_failure(run_answer({}), "it has no argument");
  run_with_each_call_failing({.arguments = {"3"}, .input = "a line\n"},
                             expect_failed_call_reported);
}

}  // namespace hostside::grading::repeat_grader
