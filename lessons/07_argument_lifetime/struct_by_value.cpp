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

// TODO: the host needs a type for the kernel's third argument (about 5 lines).

/// `kernel` is the kernel above. Queues it in `stream`, to fill the `count` elements of `values`.
/// `count` is at least 1. Returns without waiting for anything, and allocates nothing from CUDA.
/// Throws hostside::CudaError if the launch fails.
void queue_ramp(CUfunction kernel, double* values, int count, short first, double step,
                bool falling, CUstream stream) {
  const unsigned block_size = 256;
  const unsigned grid_size = (count + block_size - 1) / block_size;
  // TODO: the kernel must be in the stream, with all of its arguments (about 4 lines).
}
