#include <unistd.h>

#include <cstdio>
#include <string>

#include "common/grading/grading.hpp"
#include "tests/lessons/02_error_checks/errors.hpp"
#include "tests/lessons/02_error_checks/warn_on_error/adapter.hpp"

namespace hostside::grading::warn_on_error_grader {
namespace {

using exercises::warn_on_error::Script;
using exercises::warn_on_error::Use;

constexpr const char* macro = "WARN_ON_ERROR";
constexpr const char* function = "warn_on_error";

struct Warning {
  Use use;
  std::string text;
};

template <typename Check>
Warning capture(Check check) {
  const CapturedOutput errors(STDERR_FILENO);
  const Use use = check();
  return {use, errors.text()};
}

void expect_part(const Warning& warning, const std::string& part, const char* what) {
  expect(mentions(warning.text, part),
         {.rule = "message-incomplete",
          .message = fmt::format("the warning does not have the error's {}, \"{}\"", what, part),
          .why = "Users search for the name and read the description. If the error has no name, "
                 "they need the number.",
          .at = function});
}

void expect_warning(const Warning& warning, CUresult status) {
  expect(!warning.use.value, {.rule = "error-ignored",
                              .message = fmt::format("gave true for {}", name_of(status)),
                              .why = "For the caller, true means that the call succeeded.",
                              .at = macro});
  expect(!warning.text.empty(),
         {.rule = "nothing-printed",
          .message = fmt::format("wrote nothing to stderr for {}", name_of(status)),
          .why = "A bool cannot say what went wrong, so the warning must say it. The warning goes "
                 "to stderr, to keep it separate from the program's output.",
          .at = function});
  expect_part(warning, std::to_string(status), "number");
  expect(warning.text.find('\n') != std::string::npos,
         {.rule = "message-incomplete",
          .message = "the warning does not end with a newline",
          .why = "Without a newline, the next message continues on the same line.",
          .at = function});
  expect(mentions(warning.text, warning.use.call),
         {.rule = "call-text-missing",
          .message =
              fmt::format("the warning does not have the call's text, \"{}\"", warning.use.call),
          .why = "A function receives only the status. The preprocessor can turn a macro's "
                 "argument into a string.",
          .at = macro});
  const std::string place = fmt::format("adapter.hpp:{}", warning.use.line);
  expect(mentions(warning.text, place),
         {.rule = "wrong-place",
          .message = fmt::format("the warning does not say {}, where the macro was used", place),
          .why = "__FILE__ and __LINE__ give the place where they are expanded. Inside a function, "
                 "they give a line of that function, and not the caller's line.",
          .at = macro});
}

void expect_full_warning(const Warning& warning, CUresult status) {
  expect_warning(warning, status);
  const char* description = nullptr;
  must(cuGetErrorString(status, &description));
  expect_part(warning, name_of(status), "name");
  expect_part(warning, description, "description");
}

}  // namespace

GRADE(warn_on_error, "says what failed, where and why", "a-check-that-is-an-expression") {
  Script script{.outcome = some_driver_error()};
  expect_full_warning(capture([&] { return answer().check(script); }), script.outcome);
  expect_full_warning(capture([&] { return answer().check_init(); }), CUDA_ERROR_INVALID_VALUE);
  for (const CUresult error : easily_excused_errors) {
    script.outcome = error;
    // Twice, since a failure that is repeated needs its warning too.
    for (int time = 0; time < 2; ++time) {
      expect_full_warning(capture([&] { return answer().check(script); }), error);
    }
  }
}

GRADE(warn_on_error, "gives true and prints nothing on success", "a-check-that-is-an-expression") {
  Script script;
  const CapturedOutput output(STDOUT_FILENO);
  const Warning warning = capture([&] { return answer().check(script); });
  std::fflush(stdout);
  expect(warning.use.value, {.rule = "success-taken-for-failure",
                             .message = "gave false for CUDA_SUCCESS",
                             .why = "CUDA_SUCCESS is zero, so as a bool it is false.",
                             .at = macro});
  expect(warning.text.empty() && output.text().empty(),
         {.rule = "prints-on-success",
          .message = "printed something about a call that succeeded",
          .why = "A user who sees a message will look for a problem.",
          .at = function});
}

GRADE(warn_on_error, "makes the call exactly once", "a-check-that-is-an-expression") {
  for (const CUresult outcome : {CUDA_SUCCESS, some_driver_error()}) {
    Script script{.outcome = outcome};
    capture([&] { return answer().check(script); });
    expect(script.evaluations == 1,
           {.rule = script.evaluations == 0 ? "call-not-made" : "evaluated-twice",
            .message = fmt::format("made the call {} times when it gave {}", script.evaluations,
                                   name_of(outcome)),
            .why = "The preprocessor copies a macro's argument to every place where the macro "
                   "names it, and each copy that runs makes the call again. A function's argument "
                   "is evaluated once.",
            .at = macro});
  }
}

GRADE(warn_on_error, "handles a code that the driver does not know", "names-for-errors") {
  Script script{.outcome = static_cast<CUresult>(some_unknown_code())};
  const Warning warning = capture([&] { return answer().check(script); });

  // glibc's printf shows a null string as "(null)"; a C++ stream stops there, for good.
  Script next{.outcome = some_driver_error()};
  const bool fell_silent = capture([&] { return answer().check(next); }).text.empty();
  expect(warning.text.find("(null)") == std::string::npos && !fell_silent,
         {.rule = "null-error-name",
          .message = fmt::format("printed a null pointer for {}", name_of(script.outcome)),
          .why = "For an unknown code, cuGetErrorName and cuGetErrorString fail. They also set "
                 "your pointer to null, even if it had a value before.",
          .at = function});
  expect_warning(warning, script.outcome);
}

}  // namespace hostside::grading::warn_on_error_grader
