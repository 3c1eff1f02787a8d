// These two functions come from a program that has several contexts. Both send calls to the right
// context, and the program's output is right. But both leave the stack wrong. Fix them.
//
// Neither function is ever given a null context, and both throw hostside::CudaError if a call
// fails.

#include <cuda.h>

#include <cstddef>

#include "common/cuda/check.hpp"

/// Makes `context` this thread's current context from now on. The program calls this function each
/// time that the user chooses a GPU, any number of times.
///
/// `context` replaces the current context. The entries below the top do not change. On an empty
/// stack it becomes the only entry.
void switch_to(CUcontext context) {
  // TODO: after a thousand calls, the stack must be no deeper than after one (about 1 line).
  HOSTSIDE_CHECK(cuCtxPushCurrent(context));
}

/// Allocates device memory that belongs to `context`. The caller will free the memory.
///
/// Whether the function returns or throws, the caller's stack is as it was. That stack may be
/// empty.
CUdeviceptr allocate_in(CUcontext context, std::size_t bytes) {
  CUdeviceptr address = 0;
  // TODO: the caller's next call must go to the caller's own context, also after a failure (about 4
  // lines).
  HOSTSIDE_CHECK(cuCtxSetCurrent(context));
  HOSTSIDE_CHECK(cuMemAlloc(&address, bytes));
  return address;
}
