#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/grading/context_checks.hpp"
#include "common/grading/grading.hpp"

namespace hostside::grading {

/// The driver calls behind every way to wait for memory and release it.
inline const std::vector<std::string> release_calls{"cuMemFree",        "cuMemFreeAsync",
                                                    "cuMemFreeHost",    "cuMemHostUnregister",
                                                    "cuCtxSynchronize", "cuStreamSynchronize"};

/// Freed memory counts as unregistered, so this shows a leak on a GPU too.
inline cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  must(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

/// `failure` completes "continued after ...".
inline Mistake error_ignored(const std::string& failure, const Where& at) {
  return {.rule = "error-ignored",
          .message = "continued after " + failure + ", and threw nothing",
          .why =
              "The caller cannot see CUDA's status. If you do not throw, the caller assumes that "
              "the work is done.",
          .at = at};
}

/// Rules `error-ignored` and `leak`: whichever call fails, `action` throws and keeps nothing.
/// `release` frees what it made when no call failed. It needs the simulator.
inline void expect_each_failure_thrown(
    const std::function<void()>& action, const std::function<void()>& release = [] {}) {
  const auto attempt = [&](const InjectedFailure& failure) {
    const bool threw = throws_cuda_error(action);
    if (!failure.happened()) return;
    const sim::Call call = failure.call();
    const std::string what = as_written(call.made_by) + " failed";
    expect(threw, error_ignored(what, call));
    must(cudaDeviceSynchronize());
    expect_no_leaks("after " + what);
    static_cast<void>(cudaGetLastError());
  };
  // Only the first wait fails. A later one may be in a destructor, which cannot throw.
  const std::vector<std::string> waits{
      "cuCtxSynchronize", "cuStreamSynchronize",   "cuEventSynchronize",    "cuStreamQuery",
      "cuEventQuery",     "cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize",
      "cudaStreamQuery",  "cudaEventQuery"};
  // These are hints, or calls with which a destructor finds its device.
  std::vector<std::string> spared{"cuMemAdvise",          "cuMemPrefetchAsync", "cudaMemAdvise",
                                  "cudaMemPrefetchAsync", "cuCtxPushCurrent",   "cudaGetDevice",
                                  "cudaSetDevice"};
  spared.insert(spared.end(), waits.begin(), waits.end());
  with_each_call_failing(attempt, spared);
  release();
  attempt(InjectedFailure(waits, 1, CUDA_ERROR_UNKNOWN));
}

/// Rules `no-kernel` and `needless-copy`: a kernel did the work, on the memory where it lay.
inline void expect_kernel_and_no_copy(const Where& at, const std::string& why) {
  if (!can_check("that a kernel does the work, with no copy")) return;
  expect(!answer_operations(sim::Operation::Kind::kernel).empty(),
         {.rule = "no-kernel", .message = "launched no kernel", .why = why, .at = at});
  for (const sim::Operation& copy : answer_operations(sim::Operation::Kind::copy)) {
    reject({.rule = "needless-copy",
            .message = fmt::format("copied {} bytes with {}", copy.bytes, copy.made_by),
            .why = why,
            .at = copy});
  }
}

}  // namespace hostside::grading
