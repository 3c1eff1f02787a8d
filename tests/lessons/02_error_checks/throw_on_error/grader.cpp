#include <string>

#include "common/grading/grading.hpp"
#include "tests/lessons/02_error_checks/errors.hpp"
#include "tests/lessons/02_error_checks/throw_on_error/adapter.hpp"

namespace hostside::grading::throw_on_error_grader {
namespace {

using exercises::throw_on_error::Use;

constexpr const char* driver = "check_driver";
constexpr const char* runtime = "check_runtime";

/// `error` completes "threw nothing for ...".
void expect_thrown(const Use& use, int code, const std::string& error, const char* function) {
  expect(use.threw != Use::Threw::nothing,
         {.rule = "error-ignored",
          .message = fmt::format("threw nothing for {}", error),
          .why = "If the check returns normally, the caller assumes that the call succeeded.",
          .at = function});
  expect(
      use.threw == Use::Threw::call_failed,
      {.rule = "wrong-exception",
       .message = fmt::format("for {}, threw \"{}\" and not a CallFailed", error, use.what),
       .why = "The caller catches only CallFailed. A failed cuGetErrorName leaves a null pointer, "
              "and making a std::string from a null pointer can throw a different exception.",
       .at = function});
  expect(use.code == code, {.rule = "wrong-status",
                            .message = fmt::format("for {}, the exception's code is {}, not {}",
                                                   error, use.code, code),
                            .why = "The code that catches the exception uses this number to decide "
                                   "what to do. It must be the status that the check was given. "
                                   "The last-error slot may hold a different error, or none.",
                            .at = function});
  for (const std::string& part : {std::string(use.call), fmt::format("adapter.hpp:{}", use.line)}) {
    expect(mentions(use.what, part),
           {.rule = "message-incomplete",
            .message = fmt::format("for {}, the message does not have \"{}\"", error, part),
            .why = "An exception is caught far from its cause. So its message must say which call "
                   "failed, and in which file and line.",
            .at = function});
  }
}

template <typename Status>
void expect_thrown_by_name(const Use& use, Status status, const char* function) {
  const std::string error = name_of(status);
  expect_thrown(use, status, error, function);
  expect(mentions(use.what, name_of(status)),
         {.rule = "wrong-error-name",
          .message = fmt::format("for {}, the message does not have that name", error),
          .why = "Each API has its own names for errors, and its own call that gives them. Some of "
                 "the runtime's codes do not exist in the driver API.",
          .at = function});
}

void expect_nothing_thrown(const Use& use, const char* function) {
  expect(use.threw == Use::Threw::nothing,
         {.rule = "success-taken-for-failure",
          .message = fmt::format("threw for {}, which succeeded", use.call),
          .why = "Only the status that a call returns says whether that call succeeded.",
          .at = function});
}

}  // namespace

GRADE(throw_on_error, "throws for a driver error", "a-check-that-throws") {
  const CUresult status = some_driver_error();
  expect_thrown_by_name(answer().check_driver(status), status, driver);
  for (const CUresult error : easily_excused_errors) {
    expect_thrown_by_name(answer().check_driver(error), error, driver);
  }
}

GRADE(throw_on_error, "throws for a runtime error", "a-check-that-throws") {
  for (const cudaError_t status : {cudaErrorInvalidMemcpyDirection, cudaErrorInvalidDevice,
                                   cudaErrorNotReady, cudaErrorCudartUnloading, cudaErrorUnknown}) {
    expect_thrown_by_name(answer().check_runtime(status), status, runtime);
  }
}

GRADE(throw_on_error, "does nothing on success", "a-check-that-throws") {
  const cudaError_t earlier = leave_an_error_behind();
  expect_nothing_thrown(answer().check_driver(CUDA_SUCCESS), driver);
  expect_nothing_thrown(answer().check_malloc(1000), runtime);
  expect_slot_kept(earlier, runtime);
}

GRADE(throw_on_error, "removes a thrown error from the slot", "the-last-error-slot") {
  const Use use = answer().check_malloc(too_many_bytes);
  expect_thrown(use, cudaErrorMemoryAllocation, "a failed cudaMalloc", runtime);
  expect_slot_empty(runtime, "after throwing it");

  const cudaError_t status = leave_an_error_behind();
  expect_thrown_by_name(answer().check_runtime(status), status, runtime);
  expect_slot_empty(runtime, "after throwing it");
}

GRADE(throw_on_error, "throws for codes that have no name", "names-for-errors") {
  const int code = some_unknown_code();
  expect_thrown(answer().check_driver(static_cast<CUresult>(code)), code,
                fmt::format("the unknown driver code {}", code), driver);
  expect_thrown(answer().check_runtime(static_cast<cudaError_t>(code)), code,
                fmt::format("the unknown runtime code {}", code), runtime);
}

}  // namespace hostside::grading::throw_on_error_grader
