// Write a guard that makes a context current until the end of a scope:
//
//     {
//       const ScopedContext scope(context);
//       HOSTSIDE_CHECK(cuMemAlloc(&address, bytes));  // goes to `context`, and may throw
//     }                                               // the caller's context is current again
//
// Code that uses the guard never changes the stack itself, so it cannot forget to restore it.

#include <cuda.h>

#include "common/cuda/check.hpp"

/// While the guard exists, a context is current on this thread. Afterwards the thread's stack is
/// exactly as it was, also if it was empty, and also if an exception ended the scope. Guards may
/// nest, even on the same context. A guard uses its context, but does not own it.
class ScopedContext {
 public:
  /// Throws hostside::CudaError, with the stack unchanged, if `context` cannot be made current. A
  /// null context cannot be made current.
  explicit ScopedContext(CUcontext context) {
#ifdef STARTER
    // TODO: make `context` current (about 1 line).
#else
    // A push keeps the caller's context on the stack. If this line throws, the destructor does not
    // run, so there is no pop without a push.
    HOSTSIDE_CHECK(cuCtxPushCurrent(context));
#endif
  }

  /// Never throws, even if CUDA reports an error here.
  ~ScopedContext() {
#ifdef STARTER
    // TODO: the stack must be as it was before the constructor ran (about 1 line).
#else
    // This may run because of an exception. A second exception would end the process.
    HOSTSIDE_WARN(cuCtxPopCurrent(nullptr));
#endif
  }

#ifdef STARTER
  // TODO: make it a compile error to copy or copy-assign a guard (about 2 lines).
#else
  // A copy would pop a second time, although there was only one push.
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
#endif
};
