// This library uses the runtime API, and passes all of its own tests. But applications that call it
// lose their device memory, and their later CUDA calls go to the wrong context. Fix the library.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>

#include "common/cuda/check.hpp"

#ifndef STARTER
/// Undoes a cudaSetDevice. Saving the result of cudaGetDevice is not enough, because a device
/// number cannot describe a private context or an empty stack.
class RestoreContext {
 public:
  RestoreContext() noexcept { HOSTSIDE_WARN(cuCtxGetCurrent(&previous_)); }
  RestoreContext(const RestoreContext&) = delete;
  RestoreContext& operator=(const RestoreContext&) = delete;
  // Setting null pops the stack, so this restores an empty stack too.
  ~RestoreContext() { HOSTSIDE_WARN(cuCtxSetCurrent(previous_)); }

 private:
  CUcontext previous_ = nullptr;
};

#endif
/// Temporary memory in the primary context of device number `ordinal`. The destructor frees it.
///
/// - The caller may have its own memory in that context. That memory must stay valid.
/// - The caller's current context may be a primary context, a private context, or none.
/// - The constructor and the destructor each leave the context stack as they found it.
/// - This may also be the first CUDA code that the process runs.
///
/// You may use either API. The primary context may stay active afterwards.
class Workspace {
 public:
  /// Throws hostside::CudaError if it cannot allocate the memory. The stack is then unchanged.
  Workspace(int ordinal, std::size_t bytes) : ordinal_(ordinal) {
#ifdef STARTER
    // TODO: the caller's stack must be unchanged afterwards (about 2 lines, and a small class).
#else
    // cuCtxGetCurrent needs the driver, and perhaps no call has started the driver yet.
    HOSTSIDE_CHECK(cuInit(0));
    const RestoreContext restore;
#endif
    HOSTSIDE_CHECK(cudaSetDevice(ordinal_));
    HOSTSIDE_CHECK(cudaMalloc(&memory_, bytes));
  }

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Never throws. If you use a hostside::ScopedContext here, assume that its push succeeds.
  ~Workspace() {
#ifdef STARTER
    // TODO: the workspace must be freed, and nothing else may change (about 2 lines).
    HOSTSIDE_WARN(cudaSetDevice(ordinal_));
    HOSTSIDE_WARN(cudaDeviceReset());
#else
    const RestoreContext restore_again;
    HOSTSIDE_WARN(cudaSetDevice(ordinal_));
    // Free only this allocation, because the whole process shares the context.
    HOSTSIDE_WARN(cudaFree(memory_));
#endif
  }

  [[nodiscard]] void* data() const { return memory_; }

 private:
  int ordinal_;
  void* memory_ = nullptr;
};
