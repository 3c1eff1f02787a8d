// Fix this code. It was a simple loop over the devices. Then each job was moved to its own thread.
// The code still seems to work if there is one GPU and the jobs make only runtime calls.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <future>
#include <vector>

#include "common/cuda/check.hpp"

using Job = std::function<void(std::size_t index)>;

/// Runs `job(i)` for each entry of `devices`. Each job runs on a new thread, and all jobs run at
/// the same time. Returns when all jobs have ended. A device may be listed more than once.
///
/// Job i starts with the primary context of `devices[i]` current, so its first call may be a driver
/// call or a runtime call. The caller has retained those contexts. The caller's context stack must
/// not change.
///
/// If a job throws, this function throws the same exception. A job may also leave an error in the
/// runtime's last-error slot, for example after a launch that it did not check. This function
/// throws such an error as hostside::CudaError.
void run_on_devices(const std::vector<int>& devices, const Job& job) {
  std::vector<std::future<void>> workers;
  workers.reserve(devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) {
    // TODO: each job must run on its device, and its errors must reach the caller (about 4 lines).
    HOSTSIDE_CHECK(cudaSetDevice(devices[i]));
    workers.push_back(std::async(std::launch::async, [&, i] { job(i); }));
  }
  // get() throws what the worker threw. The other futures then wait in their destructors.
  for (std::future<void>& worker : workers) worker.get();
  HOSTSIDE_CHECK(cudaGetLastError());
}
