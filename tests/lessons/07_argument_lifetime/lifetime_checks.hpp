#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"

namespace hostside::grading {

/// The two kinds of stream that are not the answer's own. Hold each in turn with a StreamGate.
inline std::array<CUstream, 2> other_streams() { return {new_stream(), CU_STREAM_LEGACY}; }

/// `held` is one of other_streams().
inline Mistake waited_for_stream(CUstream held, const char* at) {
  Mistake mistake = waited_for_others(at);
  if (held == CU_STREAM_LEGACY) {
    mistake.message = fmt::format("{} waited for work in the default stream", at);
    mistake.why =
        "A call that names no stream uses the default stream, which may already contain other "
        "work. Use only the stream that you were given.";
  }
  return mistake;
}

/// Rule `waited-for-other-streams`. Let the answer launch its kernel once before this, because
/// loading a kernel may wait.
template <typename Action>
void expect_no_wait_for_other_streams(const char* at, const Action& action) {
  for (const CUstream held : other_streams()) {
    StreamGate gate(held);
    action();
    gate.expect_nobody_waited(waited_for_stream(held, at));
  }
}

/// The answer must take no memory from CUDA during `action`. The call that did completes the
/// mistake. Needs the simulator.
template <typename Action>
void expect_no_allocation(const Action& action, Mistake mistake) {
  std::vector<std::string> calls = allocation_calls;
  calls.emplace_back("cuMemAllocFromPoolAsync");
  // With CUDA_SUCCESS nothing fails: this only notices the calls.
  const InjectedFailure allocation(calls, InjectedFailure::every_time, CUDA_SUCCESS);
  action();
  mistake.message += " (in " + allocation.call().made_by + ")";
  mistake.at = allocation.call();
  expect(!allocation.happened(), mistake);
}

}  // namespace hostside::grading
