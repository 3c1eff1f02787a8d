#pragma once

/// @file
/// What an answer's destructor does when CUDA fails.

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/thrown.hpp"

namespace hostside::grading {

inline Mistake throwing_destructor() {
  Where failed;
  for (const sim::Call& call : answer_calls()) {
    if (call.result != 0) failed = call;
  }
  return {.rule = "destructor-throws",
          .message = "the destructor threw when this call failed",
          .why =
              "A destructor may run because of another exception. If the destructor then throws, "
              "the process ends. So a destructor may only report the error.",
          .at = failed};
}

/// Rule `destructor-throws`: runs `destroy` while the driver calls with these names fail. It needs
/// the simulator.
template <typename Destroy>
void expect_destructor_survives(std::vector<std::string> calls, const Destroy& destroy) {
  const InjectedFailure failure(std::move(calls), InjectedFailure::every_time,
                                CUDA_ERROR_DEINITIALIZED);
  // An ordinary destructor is noexcept, so its exception never reaches a catch.
  const auto previous = std::set_terminate([] { reject(throwing_destructor()); });
  const bool threw = thrown_by(destroy).has_value();
  std::set_terminate(previous);
  expect(!threw, throwing_destructor());
}

}  // namespace hostside::grading
