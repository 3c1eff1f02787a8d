#pragma once

/// @file
/// What an answer does when a call that queues work, or waits for it, fails. It needs the
/// simulator.

#include <unistd.h>

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/thrown.hpp"

namespace hostside::grading {

inline const std::vector<std::string> query_calls{"cuStreamQuery", "cuEventQuery"};
inline const std::vector<std::string> waiting_calls{"cuStreamSynchronize", "cuEventSynchronize",
                                                    "cuStreamQuery", "cuEventQuery"};
inline const std::vector<std::string> async_copy_calls{"cudaMemcpyAsync", "cuMemcpyAsync",
                                                       "cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync"};

/// No answer can do its job without these. Other calls may be optional, or have a fallback.
inline std::vector<std::string> essential_calls() {
  std::vector<std::string> calls{
      "cuCtxSynchronize",    "cuEventElapsedTime", "cuEventRecord",   "cuEventRecordWithFlags",
      "cuEventSynchronize",  "cuGraphLaunch",      "cuLaunchKernel",  "cuLaunchKernelEx",
      "cuLaunchHostFunc",    "cuMemsetD32Async",   "cuMemsetD8Async", "cuStreamAddCallback",
      "cuStreamSynchronize", "cuStreamWaitEvent"};
  calls.insert(calls.end(), async_copy_calls.begin(), async_copy_calls.end());
  return calls;
}

/// These calls fail again and again, as they do after a kernel's fault. The failures end at last,
/// so that a loop which ignores them ends too.
inline InjectedFailure lasting_failure(std::vector<std::string> calls) {
  const auto left = std::make_shared<std::atomic<int>>(1000);
  return {[calls = std::move(calls), left](const sim::Call& call) {
            return is_answer_call(call, calls) && --*left >= 0;
          },
          InjectedFailure::every_time, CUDA_ERROR_LAUNCH_FAILED};
}

/// A contract that names no exception also allows a message on stderr, as from HOSTSIDE_WARN.
enum class Reported { by_cuda_error, in_any_way };

/// Rule `error-ignored`: runs `use` with each essential call failing in turn, and then with every
/// wait failing. `use` must start with a new object each time, and should not destroy it.
inline void expect_failures_reported(const std::function<void()>& use,
                                     Reported how = Reported::in_any_way) {
  // These are effects of an ignored failure. The test names the cause.
  for (const char* rule : {"host-read-too-early", "unordered-streams", "uninitialised-read"}) {
    tolerate(rule);
  }
  const auto is_reported = [&] {
    if (how == Reported::by_cuda_error) return thrown_by(use).has_value();
    const CapturedOutput printed(STDERR_FILENO);
    return !error_of(use).empty() || !printed.text().empty();
  };
  const auto happens = [&](const InjectedFailure& failure) {
    const bool reported = is_reported();
    must(cuCtxSynchronize());
    cudaGetLastError();
    const sim::Call call = failure.call();
    expect(reported || !failure.happened(),
           {.rule = "error-ignored",
            .message = as_written(call.made_by) + " failed, and nothing was thrown",
            .why = "If your function returns normally, the caller assumes that the result is "
                   "right. Check every call.",
            .at = call});
    return failure.happened();
  };
  int nth = 1;
  while (happens(InjectedFailure(essential_calls(), nth, CUDA_ERROR_UNKNOWN))) ++nth;
  happens(lasting_failure(waiting_calls));
}

}  // namespace hostside::grading
