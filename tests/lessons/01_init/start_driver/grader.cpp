#include <unistd.h>

#include <cstdio>
#include <string>

#include "common/grading/grading.hpp"
#include "tests/lessons/01_init/machine.hpp"
#include "tests/lessons/01_init/start_driver/adapter.hpp"

namespace hostside::grading::start_driver_grader {
namespace {

using exercises::start_driver::Calls;

struct Attempt {
  bool started;
  std::string printed;  ///< To stderr.
  bool silent;          ///< On stdout too.
};

Attempt try_to_start(const Calls& calls) {
  const CapturedOutput errors(STDERR_FILENO);
  const CapturedOutput output(STDOUT_FILENO);
  const bool started = calls.start();
  std::fflush(stdout);
  return {started, errors.text(), errors.text().empty() && output.text().empty()};
}

void expect_silence(const Attempt& attempt) {
  expect(attempt.silent, {.rule = "prints-on-success",
                          .message = "printed something, although the driver started",
                          .why = "A message makes the user think that something went wrong.",
                          .at = "start_driver"});
}

void expect_failure_reported(const Attempt& attempt, CUresult status, const char* machine) {
  expect(!attempt.started,
         {.rule = "error-ignored",
          .message = fmt::format("returned true on a machine with {}", machine),
          .why = "A CUDA call that fails does not throw or stop the program. Only its status tells "
                 "you about the failure.",
          .at = "start_driver"});

  // An answer that starts the driver through the runtime knows the error by the runtime's name.
  const bool named =
      attempt.printed.find(name_of(status)) != std::string::npos ||
      attempt.printed.find(name_of(static_cast<cudaError_t>(status))) != std::string::npos;
  expect(named, {.rule = "error-not-named",
                 .message = fmt::format("returned false on a machine with {}, but did not write "
                                        "{} to stderr",
                                        machine, name_of(status)),
                 .why = "The driver can fail to start for several reasons, and each needs a "
                        "different fix. The name of the status tells the user the reason.",
                 .at = "start_driver"});
}

}  // namespace

GRADE(start_driver, "starts the driver", "what-must-come-first") {
  const Calls& calls = answer();
  expect(!driver_is_started(),
         {.rule = "started-too-early",
          .message = "the driver had started before start_driver was called",
          .why = "A global variable's initialiser runs as the program loads. Nothing undoes "
                 "cuInit, so the program could then never fork a worker that uses CUDA.",
          .at = "start_driver"});

  const Attempt attempt = try_to_start(calls);
  expect(driver_is_started(),
         {.rule = "driver-not-initialised",
          .message = fmt::format("returned {}, and the next driver call gave "
                                 "CUDA_ERROR_NOT_INITIALIZED",
                                 attempt.started),
          .why = "The driver API does not start the driver automatically. Until the driver has "
                 "started, almost every driver call fails.",
          .at = "start_driver"});
  expect(attempt.started,
         {.rule = "success-taken-for-failure",
          .message = "started the driver, but returned false",
          .why = "CUDA_SUCCESS is zero, so it becomes false when it is converted to bool.",
          .at = "start_driver"});
  expect_silence(attempt);
}

GRADE(start_driver, "reports the error when there is no GPU", "every-call-returns-a-status") {
  hide_all_devices();
  expect_failure_reported(try_to_start(answer()), CUDA_ERROR_NO_DEVICE, "no GPU");
}

GRADE(start_driver, "names the error that really happened", "every-call-returns-a-status",
      "[sim]") {
  const CUresult status = broken_driver_status();
  const InjectedFailure failure({"cuInit"}, InjectedFailure::every_time, status);
  expect_failure_reported(try_to_start(answer()), status, "a badly installed driver");
}

GRADE(start_driver, "succeeds a second time", "what-must-come-first") {
  try_to_start(answer());
  const Attempt second = try_to_start(answer());
  expect(second.started,
         {.rule = "second-call-differs",
          .message = "returned false the second time, although the driver is running",
          .why = "Several parts of a program may call start_driver. Each needs the right answer.",
          .at = "start_driver"});
  expect_silence(second);
}

GRADE(start_driver, "fails a second time when there is no GPU", "what-must-come-first") {
  hide_all_devices();
  try_to_start(answer());
  expect(!try_to_start(answer()).started,
         {.rule = "second-call-differs",
          .message = "returned true the second time, although the driver never started",
          .why = "An earlier call may have failed. Then the driver is still not running.",
          .at = "start_driver"});
}

}  // namespace hostside::grading::start_driver_grader
