// Write a class that owns a context. The constructor creates it, and the destructor destroys it.

#include <cuda.h>

#include <utility>

#include "common/cuda/check.hpp"

/// Given: cuCtxCreate with default settings, for any toolkit. CUDA 13 added an argument.
CUresult create_context(CUcontext* context, CUdevice device) {
#if CUDA_VERSION >= 13000
  return cuCtxCreate(context, nullptr, 0, device);
#else
  return cuCtxCreate(context, 0, device);
#endif
}

/// Owns a new context. Neither making nor destroying a Context changes the thread's context stack.
/// The caller has called cuInit. Before a Context is destroyed, the caller removes the context from
/// every stack.
class Context {
 public:
  /// Throws hostside::CudaError if no context can be created on `device`.
  explicit Context(CUdevice device) {
    // TODO: get() must give a new context, and the caller's next driver call must go to the same
    // context as before (about 2 lines).
  }

  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  Context(Context&& other) noexcept : context_(std::exchange(other.context_, nullptr)) {}

  /// A Context that has been moved from owns nothing, so it has nothing to destroy. Never throws.
  ~Context() {
    // TODO: the context must not live longer than its owner (about 1 line).
  }

  [[nodiscard]] CUcontext get() const { return context_; }

 private:
  CUcontext context_ = nullptr;
};
