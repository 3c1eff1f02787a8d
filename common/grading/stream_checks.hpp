#pragma once

/// @file
/// For grading work that is queued in a stream. Nothing here is freed, because freeing would wait
/// for the device and hide a missing synchronisation.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"

namespace hostside::grading {

inline void start_cuda() {
  use_primary_context();
  start_runtime();
}

/// Runs `action` on each of the simulator's devices in turn, to show anything that an answer keeps
/// from the first. On a GPU it runs once.
template <typename Action>
void on_each_device(const Action& action) {
  for (int device = 0; device < (on_simulator() ? 2 : 1); ++device) {
    use_primary_context(device);
    start_runtime();
    action();
  }
}

/// Non-blocking by default, so that work which strays into the default stream has no order with it.
inline CUstream new_stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
  CUstream stream = nullptr;
  must(cuStreamCreate(&stream, flags));
  return stream;
}

template <typename T>
std::span<T> pinned_copy(const std::vector<T>& values) {
  void* memory = nullptr;
  must(cuMemAllocHost(&memory, std::max<std::size_t>(values.size(), 1) * sizeof(T)));
  std::ranges::copy(values, static_cast<T*>(memory));
  return {static_cast<T*>(memory), values.size()};
}

/// A device array that has its values only once `stream` gets this far.
template <typename T>
DeviceArray<T> arriving_in(CUstream stream, const std::vector<T>& values) {
  const DeviceArray<T> array(values.size());
  must(cuMemcpyHtoDAsync(array.address(), pinned_copy(values).data(), array.bytes(), stream));
  return array;
}

/// What `array` holds at the end of `stream`. It waits for no other stream.
template <typename T>
std::vector<T> read_in(CUstream stream, const DeviceArray<T>& array) {
  const std::span<T> host = pinned_copy(std::vector<T>(array.size()));
  must(cuMemcpyDtoHAsync(host.data(), array.address(), array.bytes(), stream));
  must(cuStreamSynchronize(stream));
  return {host.begin(), host.end()};
}

/// `at` names the function that should have returned at once.
inline Mistake host_waited(const char* at, const std::string& why) {
  return {.rule = "host-waited",
          .message = fmt::format("{} waited for its stream", at),
          .why = why,
          .at = at};
}

inline Mistake waited_for_others(const char* at) {
  return {.rule = "waited-for-other-streams",
          .message = fmt::format("{} waited for work in a stream that is not its own", at),
          .why =
              "Synchronising the device waits for every stream, and so does freeing device or "
              "pinned memory. Wait only for the work that you need.",
          .at = at};
}

/// The answer's last kernel, which the host must not have waited for.
inline sim::Operation expect_kernel_left_running(const char* at, const std::string& why) {
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  expect(!kernels.empty(), {.rule = "no-kernel", .message = "launched no kernel", .at = at});
  Mistake mistake{.rule = "host-waited",
                  .message = "did not return until this kernel had finished",
                  .why = why,
                  .at = kernels.back()};
  for (const sim::Call& call : answer_calls()) {
    if (call.blocks) mistake.related = {{call, "the last call that waited was " + call.name}};
  }
  expect(!kernels.back().awaited, mistake);
  return kernels.back();
}

}  // namespace hostside::grading
