// Fix this code. When many threads use it, CUDA sometimes refuses a launch with
// CUDA_ERROR_INVALID_VALUE. It is a different launch each time.

#include <cuda.h>

#include <array>

#include "common/cuda/check.hpp"

/// Launches the kernel `reverse(int* values, int count)`, which reverses a row of numbers. Its one
/// block needs `count` ints of dynamic shared memory. The kernel also has fixed shared arrays.
///
/// The function's context is current whenever this class is used, and no other code sets the
/// function's attributes. Each function has one Reverser.
class Reverser {
 public:
#ifdef STARTER
  explicit Reverser(CUfunction function) : function_(function) {}
#else
  explicit Reverser(CUfunction function) : function_(function) {
    // All threads share the function's limit. A launch may use less than the limit, so the highest
    // possible limit suits every launch, and no thread has to change it.
    CUdevice device = 0;
    int most = 0;
    int fixed = 0;
    HOSTSIDE_CHECK(cuCtxGetDevice(&device));
    HOSTSIDE_CHECK(
        cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device));
    HOSTSIDE_CHECK(cuFuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function_));
    allow(most - fixed);
  }
#endif

  /// Queues the kernel in `stream`, and does not wait for it. The launch uses exactly the dynamic
  /// shared memory that it needs. Every count that fits in the device's shared memory must work.
  /// For a larger count, this function throws hostside::CudaError.
  ///
  /// Any number of threads may call this at the same time. No thread may wait for another thread's
  /// launch.
  void reverse(CUdeviceptr values, int count, CUstream stream) {
    const int bytes = count * static_cast<int>(sizeof(int));
#ifdef STARTER
    // TODO: no other thread may cause this launch to fail (about 8 lines, anywhere in the class).
    allow(bytes);
#endif
    std::array<void*, 2> arguments{&values, &count};
    HOSTSIDE_CHECK(
        cuLaunchKernel(function_, 1, 1, 1, 256, 1, 1, bytes, stream, arguments.data(), nullptr));
  }

 private:
  void allow(int bytes) {
    HOSTSIDE_CHECK(
        cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
  }

  CUfunction function_;
};
