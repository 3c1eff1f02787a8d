// Write a kernel and its launch. Together they must update an array of any size. On the CPU, this
// job would be a loop. On the GPU, the kernel is the body of the loop, and each thread runs it.

#include <cstddef>

#include "common/cuda/check.hpp"

// Every thread of the grid runs this function once, with the same arguments.
__global__ void add_scaled_kernel(float* y, const float* x, float factor, std::size_t count) {
#ifdef STARTER
  // TODO: each element must be updated by exactly one thread (about 2 lines).
#else
  // Convert before multiplying. The built-in variables have 32 bits, and the product can need more.
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // The grid is rounded up to whole blocks, so the last block may have threads with no element.
  if (i < count) y[i] += factor * x[i];
#endif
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
#ifdef STARTER
  // TODO: run the kernel as the comment above describes (about 5 lines).
#else
  // CUDA refuses a launch with no blocks.
  if (count == 0) return;
  constexpr unsigned threads = 256;
  const unsigned blocks = (count + threads - 1) / threads;
  add_scaled_kernel<<<blocks, threads>>>(y, x, factor, count);
  HOSTSIDE_CHECK(cudaGetLastError());
#endif
}
