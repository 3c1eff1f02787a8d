// Every thread evaluates the same polynomial. So all threads of a warp read the same coefficient at
// the same time. Constant memory is made for this kind of access.

#include <cstddef>
#include <span>
#include <stdexcept>

#include "common/cuda/check.hpp"

constexpr std::size_t max_terms = 16;

// TODO: the kernel must not read the coefficients from global memory (1 line).
__device__ float table[max_terms];

// Given. Replaces each x by table[0] + table[1] * x + table[2] * x * x + ...
__global__ void evaluate_kernel(float* values, int count, int terms) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float x = values[i];
  float result = 0;
  for (int k = terms - 1; k >= 0; --k) result = result * x + table[k];
  values[i] = result;
}

/// Queues the kernel over `values`, which is in device memory. `count` is at least 1. The kernel
/// must read the coefficients from constant memory. Each call may have different coefficients.
/// There is at least one coefficient, and they are in pageable host memory.
///
/// For more than max_terms coefficients, throws std::length_error. If a CUDA call fails, throws
/// hostside::CudaError.
void evaluate(std::span<const float> coefficients, float* values, int count) {
  // TODO: the kernel must see the coefficients of this call, if they fit (about 2 lines).
  const int terms = static_cast<int>(coefficients.size());
  evaluate_kernel<<<(count + 255) / 256, 256>>>(values, count, terms);
  HOSTSIDE_CHECK(cudaGetLastError());
}
