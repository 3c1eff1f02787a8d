#pragma once

/// @file
/// What this lesson's graders share. Every new student waits for them to compile, so keep it small.

#include <cstdlib>
#include <string>

#include "common/grading/program.hpp"

namespace hostside::grading {

/// Rule `not-parallel`: some launch of the answer had many blocks of a useful size.
inline void expect_many_blocks(const char* function) {
  bool is_parallel = false;
  for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
    const unsigned blocks = launch.grid[0] * launch.grid[1] * launch.grid[2];
    const unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
    is_parallel = is_parallel || (blocks > 1 && threads >= 32);
  }
  expect(is_parallel,
         {.rule = "not-parallel",
          .message = "no launch had more than one block, and at least 32 threads in each block",
          .why = "One block uses only a small part of the GPU. A block with very few threads "
                 "wastes most of the part that it uses.",
          .at = function});
}

inline void expect_launched(cudaError_t status, const std::string& input, const char* function) {
  expect(status == cudaSuccess,
         {.rule = "launch-refused",
          .message = fmt::format("returned {} for {}", name_of(status), input),
          .why = "A launch needs at least one block, and from 1 to 1,024 threads in each block.",
          .at = function});
}

inline void expect_error_returned(cudaError_t status, const InjectedFailure& failure,
                                  const char* function) {
  if (!failure.happened()) return;
  expect(status == cudaErrorUnknown,
         {.rule = "error-ignored",
          .message = fmt::format("returned {} although {} failed with cudaErrorUnknown",
                                 name_of(status), as_written(failure.call().name)),
          .why = "Only the status tells your caller that the result is not valid.",
          .at = function});
}

inline void expect_failure_with_no_gpu(ProgramStart start) {
  start.before = [] { setenv("CUDA_VISIBLE_DEVICES", "", 1); };
  start.may_leak = true;
  expect_clear_failure(run_answer(start), "the machine has no GPU");
}

/// Owners are not taught yet, so a program may exit at once and free nothing.
inline void expect_every_call_checked(ProgramStart start) {
  start.may_leak = true;
  run_with_each_call_failing(start, expect_failed_call_reported);
}

}  // namespace hostside::grading
