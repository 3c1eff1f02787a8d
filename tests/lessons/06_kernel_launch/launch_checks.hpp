#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "common/cuda/error.hpp"
#include "common/grading/context_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/thrown.hpp"

namespace hostside::grading {

/// The action must throw no CudaError. Its name completes the mistake's message.
template <typename Action>
void expect_no_error(Action action, Mistake mistake) {
  const auto error = thrown_by(action);
  if (error) mistake.message += ": " + name_of(*error);
  expect(!error, mistake);
}

/// Needs the simulator.
template <typename Action>
void expect_refused_launch_reported(Action action, const Where& at) {
  const InjectedFailure failure({"cuLaunchKernel", "cuLaunchKernelEx"}, InjectedFailure::every_time,
                                CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  expect_error(action, "when the launch was refused", at);
}

/// The answer's latest launch. Needs the simulator.
inline sim::Operation last_launch(const Where& at) {
  const auto launches = answer_operations(sim::Operation::Kind::kernel);
  expect(!launches.empty(), {.rule = "no-kernel", .message = "launched no kernel", .at = at});
  return launches.back();
}

inline std::uint64_t count_of(const std::array<unsigned, 3>& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

/// Rule `not-parallel`, for a large input: some launch has several blocks of at least one warp.
/// Needs the simulator.
inline void expect_many_blocks(const Where& at) {
  const sim::Operation last = last_launch(at);
  for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
    if (count_of(launch.grid) > 1 && count_of(launch.block) >= 32) return;
  }
  reject({.rule = "not-parallel",
          .message = fmt::format("launched <<<{}, {}>>> for a large input", count_of(last.grid),
                                 count_of(last.block)),
          .why =
              "A block runs on one multiprocessor, 32 threads at a time. To use the whole GPU, a "
              "launch needs many blocks, each with at least 32 threads.",
          .at = last});
}

/// The sum of one count over all of the answer's launches. Needs the simulator.
inline std::uint64_t total_activity(std::uint64_t sim::KernelActivity::* count) {
  std::uint64_t total = 0;
  for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
    total += simulator().activity(launch.id).*count;
  }
  return total;
}

/// What the answer copied between host and device. Needs the simulator.
struct BytesCopied {
  std::uint64_t up = 0;
  std::uint64_t down = 0;
};

inline BytesCopied bytes_copied() {
  BytesCopied bytes;
  for (const sim::Operation& copy : answer_operations(sim::Operation::Kind::copy)) {
    const bool from_device = copy.source_kind == sim::MemoryKind::device;
    const bool to_device = copy.destination_kind == sim::MemoryKind::device;
    if (to_device && !from_device) bytes.up += copy.bytes;
    if (from_device && !to_device) bytes.down += copy.bytes;
  }
  return bytes;
}

/// Rule `wrong-stream`: the answer's kernels keep their place among the caller's work in the
/// default stream. Needs the simulator.
template <typename Action>
void expect_in_default_stream(Action action, const Where& at) {
  const auto queue_callers_work = [array = DeviceArray<int>(1)] {
    must(cuMemsetD32Async(array.address(), 0, 1, CU_STREAM_LEGACY));
    return simulator().operations().back().id;
  };
  const std::uint32_t before = queue_callers_work();
  action();
  const std::uint32_t after = queue_callers_work();
  last_launch(at);
  for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
    expect(
        !simulator().could_overlap(before, launch.id) &&
            !simulator().could_overlap(launch.id, after),
        {.rule = "wrong-stream",
         .message = "this launch is not ordered with the caller's work in the default stream",
         .why =
             "The caller uses the default stream to prepare the kernel's inputs, and to read its "
             "results. The kernel must run between the two.",
         .at = launch});
  }
}

inline CUmodule load_ptx(const char* ptx) {
  CUmodule module = nullptr;
  must(cuModuleLoadData(&module, ptx));
  return module;
}

}  // namespace hostside::grading
