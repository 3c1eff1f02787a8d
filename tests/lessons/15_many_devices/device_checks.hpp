#pragma once

/// @file
/// For grading code that uses several devices.

#include <functional>
#include <string>
#include <vector>

#include "common/grading/stream_checks.hpp"
#include "common/grading/thrown.hpp"

namespace hostside::grading {

/// Gives the simulator one device for each entry. Only devices of one group can be peers.
inline void install_devices(const std::vector<int>& groups) {
  const int count = static_cast<int>(groups.size());
  simulator().set_device_count(count);
  for (int device = 0; device < count; ++device) {
    simulator().set_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                              9 + groups[device]);
  }
}

inline void use_device(int device) {
  use_primary_context(device);
  start_runtime();
}

inline int device_of(CUdeviceptr address) {
  int device = -1;
  must(cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address));
  return device;
}

inline void expect_current_device(int device, const char* function) {
  int current = -1;
  must(cudaGetDevice(&current));
  expect(current == device,
         {.rule = "device-changed",
          .message = fmt::format("{} was called with device {} current, and left device {} current",
                                 function, device, current),
          .why = "The caller's next allocation or launch goes to the current device.",
          .at = last_call({"cudaSetDevice"}, function)});
}

/// CUDA has no query for this. So it tries to enable the access, and undoes that if it succeeds.
inline bool has_peer_access(int device, int peer) {
  CUcontext other = use_primary_context(peer);
  use_primary_context(device);
  const CUresult status = cuCtxEnablePeerAccess(other, 0);
  if (status == CUDA_SUCCESS) must(cuCtxDisablePeerAccess(other));
  return status == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

/// While it lives, CUDA refuses peer access, as it does when a device has too many peers.
inline InjectedFailure refused_peer_access() {
  return {std::vector<std::string>{"cuCtxEnablePeerAccess"}, InjectedFailure::every_time,
          CUDA_ERROR_TOO_MANY_PEERS};
}

/// Runs `use` with each of its calls failing in turn, and with `device` current. `clean_up` follows
/// each attempt. Calls that have a fallback never fail, nor do those that restore the device.
inline void expect_each_failure_thrown(int device, const char* function,
                                       const std::function<void()>& use,
                                       const std::function<void()>& clean_up = {}) {
  const std::vector<std::string> spared{"cudaSetDevice",
                                        "cuCtxSetCurrent",
                                        "cudaDeviceCanAccessPeer",
                                        "cuDeviceCanAccessPeer",
                                        "cudaDeviceEnablePeerAccess",
                                        "cuCtxEnablePeerAccess"};
  // These are effects of an ignored failure. The test names the cause.
  for (const char* rule : {"unordered-streams", "uninitialised-read"}) tolerate(rule);
  with_each_call_failing(
      [&](const InjectedFailure& failure) {
        use_device(device);
        const bool has_thrown = thrown_by(use).has_value();
        simulator().set_call_hook(nullptr);
        const std::string failed = as_written(failure.call().made_by);
        expect(has_thrown || !failure.happened(),
               {.rule = "error-ignored",
                .message = failed + " failed, and no hostside::CudaError was thrown",
                .why = "If your function returns normally, the caller assumes that the result is "
                       "right. Check every call.",
                .at = failure.call()});
        expect_current_device(device, function);
        if (clean_up) clean_up();
        expect_no_leaks(failure.happened() ? "after " + failed + " failed" : "");
        cudaGetLastError();
      },
      spared);
}

}  // namespace hostside::grading
