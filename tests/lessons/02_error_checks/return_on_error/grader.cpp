#include "common/grading/grading.hpp"
#include "tests/lessons/02_error_checks/errors.hpp"
#include "tests/lessons/02_error_checks/return_on_error/adapter.hpp"

namespace hostside::grading::return_on_error_grader {
namespace {

using exercises::return_on_error::Calls;
using exercises::return_on_error::Script;

constexpr const char* macro = "RETURN_ON_ERROR";

void expect_one_evaluation(const Script& script, const char* kind) {
  expect(script.evaluations > 0, {.rule = "call-not-made",
                                  .message = "never made the call that it was given",
                                  .why = "This file is built with NDEBUG. In such a build, assert "
                                         "does not evaluate its argument.",
                                  .at = macro});
  expect(script.evaluations == 1,
         {.rule = "evaluated-twice",
          .message = fmt::format("made the call {} times when it {}", script.evaluations, kind),
          .why = "The preprocessor copies a macro's argument to every place where the macro names "
                 "it. Each copy that runs makes the call again.",
          .at = macro});
}

void expect_returned(const Calls& calls, CUresult error) {
  Script script{.outcome = error};
  const CUresult status = calls.check(script);
  expect_one_evaluation(script, "failed");
  expect(
      !script.went_on,
      {.rule = "error-ignored",
       .message = fmt::format("let the caller continue after {}", name_of(script.outcome)),
       .why = "For every status except CUDA_SUCCESS, the function that uses the macro must return. "
              "A return inside a helper function or a lambda leaves only that helper or lambda.",
       .at = macro});
  expect(status == script.outcome,
         {.rule = "wrong-status",
          .message = fmt::format("returned {} after {}", name_of(status), name_of(script.outcome)),
          .why = "Only the call's own status tells the caller what went wrong.",
          .at = macro});
}

}  // namespace

GRADE(return_on_error, "makes a successful call once, and continues", "a-check-that-returns") {
  Script script;
  answer().check(script);
  expect_one_evaluation(script, "succeeded");
  expect(script.went_on, {.rule = "success-taken-for-failure",
                          .message = "returned from the caller after a call that succeeded",
                          .why = "CUDA_SUCCESS is zero, so as a bool it is false.",
                          .at = macro});
}

GRADE(return_on_error, "makes a failing call once, and returns its status",
      "a-check-that-returns") {
  expect_returned(answer(), some_driver_error());
  for (const CUresult error : easily_excused_errors) expect_returned(answer(), error);
}

GRADE(return_on_error, "works between an if and its else", "a-check-that-returns") {
  for (const bool condition : {true, false}) {
    Script script;
    answer().check_if(condition, script);
    expect(script.took_else != condition && script.evaluations == (condition ? 1 : 0),
           {.rule = "not-one-statement",
            .message = fmt::format("in `if ({}) RETURN_ON_ERROR(f()); else g();`, f {} and g {}",
                                   condition, script.evaluations > 0 ? "ran" : "did not run",
                                   script.took_else ? "ran" : "did not run"),
            .why = "An else belongs to the nearest if, even when that if is inside a macro.",
            .at = macro});
  }
}

GRADE(return_on_error, "does not hide the caller's variables", "a-check-that-returns") {
  const char* const hidden = answer().hidden_name();
  if (hidden != nullptr) {
    reject({.rule = "shadows-callers-name",
            .message =
                fmt::format("its variable `{}` hides the caller's variable of that name", hidden),
            .why = "A variable's name is already in scope in its initialiser. So a call that uses "
                   "the caller's variable gets the macro's variable, which has no value yet.",
            .at = macro});
  }
  SUCCEED();
}

GRADE(return_on_error, "checks real driver calls", "a-check-that-returns") {
  for (const int ordinal : {0, 1000}) {
    const CUresult status = answer().get_device(ordinal);
    const CUresult expected = reference().get_device(ordinal);
    REQUIRE(expected == (ordinal == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE));
    expect(status == expected, {.rule = "wrong-status",
                                .message = fmt::format("gave {} for device {}, not {}",
                                                       name_of(status), ordinal, name_of(expected)),
                                .at = macro});
  }
}

}  // namespace hostside::grading::return_on_error_grader
