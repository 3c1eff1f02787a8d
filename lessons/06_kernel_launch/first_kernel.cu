// Write a kernel and its launch. Together they must update an array of any size. On the CPU, this
// job would be a loop. On the GPU, the kernel is the body of the loop, and each thread runs it.

#include <cstddef>

#include "common/cuda/check.hpp"

// Every thread of the grid runs this function once, with the same arguments.
__global__ void add_scaled_kernel(float* y, const float* x, float factor, std::size_t count) {
  // TODO: each element must be updated by exactly one thread (about 2 lines).
}

/// Queues work in the default stream that does this for every i below `count`:
///
///     y[i] += factor * x[i];
///
/// The work changes no other memory. Both arrays are in device memory. `count` may be 0, or many
/// millions. A large array must be divided among many blocks, each with at least 32 threads. The
/// function does not need to wait for the work. If the launch is refused, throws
/// hostside::CudaError.
///
/// Advice: calculate the index as a std::size_t, so that 2^31 elements or more work too.
void add_scaled(float* y, const float* x, float factor, std::size_t count) {
  // TODO: run the kernel as the comment above describes (about 5 lines).
}
