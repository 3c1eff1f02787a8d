#pragma once

/// @file
/// Defects of a simulated machine. Each function sets the call hook, so call one in `before`. They
/// go by driver calls, so a program that uses either API meets the same defect.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/program.hpp"

namespace hostside::grading::device_report_grader {

inline bool is_launch(const sim::Call& call) { return call.name.starts_with("cuLaunch"); }
inline bool is_copy(const sim::Call& call) { return call.name.starts_with("cuMemcpy"); }
inline bool is_wait(const sim::Call& call) {
  return !call.name.starts_with("cuda") &&
         (call.name.ends_with("Synchronize") || call.name.ends_with("Query"));
}

/// The device of the current context, or -1.
inline int current_ordinal() {
  CUdevice device = -1;
  return cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : -1;
}

/// The current context's array of at least `words` words.
inline std::optional<CUdeviceptr> test_array(int words) {
  const CUcontext context = current_context();
  for (const sim::Resource& memory : answer_resources(sim::Resource::Kind::device_memory)) {
    const bool is_here = memory.context == context || memory.context == nullptr;
    if (is_here && memory.bytes >= words * sizeof(std::uint32_t)) return memory.handle;
  }
  return std::nullopt;
}

inline void fail_every(std::vector<std::string> names, CUresult error) {
  simulator().set_call_hook([names = std::move(names), error](const sim::Call& call) {
    return is_answer_call(call, names) ? error : CUDA_SUCCESS;
  });
}

/// Device 0 or 1 refuses a context. The hook does not see a call's arguments, so it goes by the
/// order of the requests. Until one succeeds, a runtime call that names no device asks for device
/// 0.
inline void make_busy(int ordinal) {
  static int requests = 0;
  static bool was_granted = false;
  simulator().set_call_hook([ordinal](const sim::Call& call) {
    if (call.name != "cuDevicePrimaryCtxRetain" && call.name != "cuCtxCreate") return CUDA_SUCCESS;
    const bool names_device =
        !call.by_runtime || call.made_by == "cudaSetDevice" || call.made_by == "cudaInitDevice";
    const bool refused = requests++ == ordinal || (ordinal == 0 && !was_granted && !names_device);
    was_granted = was_granted || !refused;
    return refused ? CUDA_ERROR_DEVICE_UNAVAILABLE : CUDA_SUCCESS;
  });
}

/// As on a card for which the program was not compiled.
inline void refuse_launches_on(int ordinal) {
  simulator().set_call_hook([ordinal](const sim::Call& call) {
    const bool refused = is_launch(call) && current_ordinal() == ordinal;
    return refused ? CUDA_ERROR_NO_BINARY_FOR_GPU : CUDA_SUCCESS;
  });
}

/// Runs `action` once: before the first call that `is_next` accepts after a launch on the device.
inline void after_launch_on(int ordinal, bool (*is_next)(const sim::Call&),
                            std::function<void()> action) {
  static bool has_launched = false;
  static bool has_acted = false;
  simulator().set_call_hook([=, action = std::move(action)](const sim::Call& call) {
    if (has_launched && !has_acted && is_next(call)) {
      has_acted = true;
      action();
    } else if (!has_launched && is_launch(call)) {
      has_launched = current_ordinal() == ordinal;
    }
    return CUDA_SUCCESS;
  });
}

/// Changes one bit in each of these words, after the kernel has written them.
inline void damage_words_on(int ordinal, int words, const std::vector<int>& indices) {
  // The calls below happen inside one call of the program, so the simulator sees no order in them.
  tolerate("unordered-calls");
  const auto may_read = [](const sim::Call& call) { return is_copy(call) || is_launch(call); };
  after_launch_on(ordinal, may_read, [=] {
    const std::optional<CUdeviceptr> array = test_array(words);
    if (!array) return;
    must(cuCtxSynchronize());
    for (const int index : indices) {
      const CUdeviceptr address = *array + index * sizeof(std::uint32_t);
      std::uint32_t word = 0;
      must(cuMemcpyDtoH(&word, address, sizeof word));
      must(cuMemsetD32(address, word ^ (1U << (index % 32)), 1));
    }
    must(cuCtxSynchronize());
  });
}

/// A kernel really aborts, just before the program waits for its own kernel.
inline void fault_on(int ordinal) {
  tolerate("kernel-trap");
  const auto waits = [](const sim::Call& call) { return is_wait(call) || is_copy(call); };
  after_launch_on(ordinal, waits, [] {
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    must(cuModuleLoadData(&module,
                          ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry broken() { trap; }\n"));
    must(cuModuleGetFunction(&kernel, module, "broken"));
    must(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    static_cast<void>(cuCtxSynchronize());
  });
}

}  // namespace hostside::grading::device_report_grader
