// The checks and file helpers that program.hpp declares.

#include <algorithm>
#include <fstream>
#include <sstream>

#include "common/grading/program.hpp"

namespace hostside::grading {
namespace {

std::string line_at(const std::string& text, std::size_t start) {
  if (start >= text.size()) return "the end of the text";
  const std::size_t end = text.find('\n', start);
  return fmt::format("{:?}{}", text.substr(start, std::min<std::size_t>(end - start, 200)),
                     end == std::string::npos ? " with no line break" : "");
}

std::string first_different_line(const std::string& actual, const std::string& expected) {
  std::size_t start = 0;
  int line = 1;
  for (std::size_t i = 0; i < actual.size() && i < expected.size(); ++i) {
    if (actual[i] != expected[i]) break;
    if (actual[i] != '\n') continue;
    start = i + 1;
    ++line;
  }
  return fmt::format("line {} of the output is {}, and should be {}", line, line_at(actual, start),
                     line_at(expected, start));
}

}  // namespace

void expect_success(const ProgramRun& run) {
  expect(run.status == 0,
         {.rule = "program-failed",
          .message = fmt::format("`{}` ended with exit status {}", run.command, run.status),
          .why = "This input is valid, so the program must do its work and end with status 0.",
          .at = "main"});
}

void expect_clear_failure(const ProgramRun& run, const std::string& cause) {
  const Where at = run.failed_call ? Where(*run.failed_call) : Where("main");
  expect(run.status != 0,
         {.rule = "failure-ignored",
          .message = fmt::format("`{}` ended with exit status 0, although {}", run.command, cause),
          .why = "A script that runs your program sees only the exit status. Status 0 tells it "
                 "that the result is right.",
          .at = at});
  expect(run.errors.find_first_not_of(" \n") != std::string::npos,
         {.rule = "no-error-message",
          .message = fmt::format("`{}` wrote nothing to stderr, although {}", run.command, cause),
          .why = "The user must learn what went wrong. Write that to stderr, because stdout may go "
                 "to a file.",
          .at = at});
}

void expect_failed_call_reported(const ProgramRun& run) {
  if (!run.failed_call) give_up("no call was made to fail in `" + run.command + "`");
  expect_clear_failure(run, as_written(run.failed_call->name) + " failed");
}

void expect_text_like_reference(const std::string& actual, const std::string& reference,
                                const std::string& calculated, Mistake mistake) {
  if (reference != calculated) {
    give_up("the reference solution disagrees with the host: " +
            first_different_line(reference, calculated));
  }
  if (actual != reference) mistake.message += ": " + first_different_line(actual, reference);
  expect(actual == reference, mistake);
}

void write_bytes(const std::string& file, const std::string& bytes) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << bytes << std::flush)) give_up("could not write " + file);
}

std::optional<std::string> read_bytes(const std::string& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) return std::nullopt;
  return (std::ostringstream() << stream.rdbuf()).str();
}

}  // namespace hostside::grading
