// This library uses the runtime API, and passes all of its own tests. But applications that call it
// lose their device memory, and their later CUDA calls go to the wrong context. Fix the library.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>

#include "common/cuda/check.hpp"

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
    // TODO: the caller's stack must be unchanged afterwards (about 2 lines, and a small class).
    HOSTSIDE_CHECK(cudaSetDevice(ordinal_));
    HOSTSIDE_CHECK(cudaMalloc(&memory_, bytes));
  }

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Never throws. If you use a hostside::ScopedContext here, assume that its push succeeds.
  ~Workspace() {
    // TODO: the workspace must be freed, and nothing else may change (about 2 lines).
    HOSTSIDE_WARN(cudaSetDevice(ordinal_));
    HOSTSIDE_WARN(cudaDeviceReset());
  }

  [[nodiscard]] void* data() const { return memory_; }

 private:
  int ordinal_;
  void* memory_ = nullptr;
};
