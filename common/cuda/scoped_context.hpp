#pragma once

#include <cuda.h>

#include "common/cuda/check.hpp"

namespace hostside {

/// Makes a context current on this thread until the scope ends, even if it ends with an exception.
/// Both driver and runtime calls use that context. The guard does not own the context, so the
/// context must exist for as long as the guard does.
///
///     const ScopedContext scope(primary.get());
///     HOSTSIDE_CHECK(cuMemAlloc(&address, bytes));
///
/// A guard cannot be copied or moved. The thread that pushed a context must also pop it, and pops
/// must happen in the reverse order of the pushes.
class ScopedContext {
 public:
  /// A guard with no name would be destroyed at the end of its statement, so the compiler warns
  /// about it.
  /// @throws CudaError if the push fails, for example for a null context. The stack is then
  /// unchanged.
  [[nodiscard]] explicit ScopedContext(CUcontext context) {
    HOSTSIDE_CHECK(cuCtxPushCurrent(context));
  }

  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;

  ~ScopedContext() { HOSTSIDE_WARN(cuCtxPopCurrent(nullptr)); }
};

}  // namespace hostside
