// Make this code safe for many threads. It works on one thread. When two threads use the same
// RampLauncher, a kernel sometimes gets the arguments of the other thread.

#include <cuda.h>

#include <array>

#include "common/cuda/check.hpp"

/// One launch of this kernel:
///
///     __global__ void ramp(int* out, int base, int step) {
///       out[blockIdx.x * blockDim.x + threadIdx.x] = base + step * blockIdx.x + threadIdx.x;
///     }
struct Ramp {
  unsigned blocks;
  unsigned threads;
  CUdeviceptr out;
  int base;
  int step;
};

class RampLauncher {
 public:
  explicit RampLauncher(CUfunction function) : function_(function) {}

  /// Queues the kernel in `stream`, and does not wait for it. Throws hostside::CudaError if the
  /// launch is refused.
  ///
  /// Any number of threads may call this at the same time. Each has the function's context current.
  /// No thread may wait for another thread's launch, because a launch blocks while its stream is
  /// full.
  void launch(const Ramp& ramp, CUstream stream) {
    // TODO: each launch must get the arguments of its own caller (about 4 lines).
    out_ = ramp.out;
    base_ = ramp.base;
    step_ = ramp.step;
    HOSTSIDE_CHECK(cuLaunchKernel(function_, ramp.blocks, 1, 1, ramp.threads, 1, 1, 0, stream,
                                  arguments_.data(), nullptr));
  }

 private:
  CUfunction function_;
  CUdeviceptr out_ = 0;
  int base_ = 0;
  int step_ = 0;
  std::array<void*, 3> arguments_{&out_, &base_, &step_};
};
