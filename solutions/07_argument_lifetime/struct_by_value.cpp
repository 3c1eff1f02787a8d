// Launch a kernel that takes a struct. Your function may return before the kernel has started.
//
// The kernel was compiled separately, from this source:
//
//     struct Ramp {
//       bool falling;
//       double step;
//       short first;
//     };
//
//     __global__ void ramp(double* values, int count, Ramp shape) {
//       const int i = blockIdx.x * blockDim.x + threadIdx.x;
//       if (i < count) values[i] = shape.first + (shape.falling ? -i : i) * shape.step;
//     }

#include <cuda.h>

#include "common/cuda/check.hpp"

#ifdef STARTER
// TODO: the host needs a type for the kernel's third argument (about 5 lines).
#else
// The same members in the same order get the same padding. The struct has 24 bytes, not 11.
struct Ramp {
  bool falling;
  double step;
  short first;
};
#endif

/// `kernel` is the kernel above. Queues it in `stream`, to fill the `count` elements of `values`.
/// `count` is at least 1. Returns without waiting for anything, and allocates nothing from CUDA.
/// Throws hostside::CudaError if the launch fails.
void queue_ramp(CUfunction kernel, double* values, int count, short first, double step,
                bool falling, CUstream stream) {
  const unsigned block_size = 256;
  const unsigned grid_size = (count + block_size - 1) / block_size;
#ifdef STARTER
  // TODO: the kernel must be in the stream, with all of its arguments (about 4 lines).
#else
  Ramp shape{.falling = falling, .step = step, .first = first};
  // A struct is one parameter, so it has one entry, however many members it has.
  void* arguments[] = {&values, &count, &shape};
  HOSTSIDE_CHECK(
      cuLaunchKernel(kernel, grid_size, 1, 1, block_size, 1, 1, 0, stream, arguments, nullptr));
  // The driver has copied the arguments, so `shape` may be destroyed, and no wait is needed.
#endif
}
