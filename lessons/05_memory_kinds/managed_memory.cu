// The host fills an array, a kernel changes it, and the host reads it. All three use the same
// pointer. This code crashes, and it has a second bug that you see only after the crash is fixed.

#include <cstddef>
#include <memory>
#include <span>

#include "common/cuda/check.hpp"

// Given. Each thread squares one element.
__global__ void square(int* values, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= values[i];
}

// Given: frees memory when a std::unique_ptr is destroyed.
struct CudaFree {
  void operator()(int* memory) const { HOSTSIDE_WARN(cudaFree(memory)); }
};

/// The sum of the squares of `input`. The kernel does the squaring, in managed memory, and the
/// function makes no CUDA call that copies. Leaks nothing. If a CUDA call fails, throws
/// hostside::CudaError.
long long sum_of_squares(std::span<const int> input) {
  if (input.empty()) return 0;
  int* values = nullptr;
  // TODO: each use of `values` in this function must be allowed, and must see the right numbers
  // (about 2 lines, in more than one place).
  HOSTSIDE_CHECK(cudaMalloc(&values, input.size_bytes()));
  const std::unique_ptr<int, CudaFree> owner(values);

  for (std::size_t i = 0; i < input.size(); ++i) values[i] = input[i];

  const unsigned blocks = (input.size() + 255) / 256;
  square<<<blocks, 256>>>(values, input.size());
  HOSTSIDE_CHECK(cudaGetLastError());

  long long sum = 0;
  for (std::size_t i = 0; i < input.size(); ++i) sum += values[i];
  return sum;
}
