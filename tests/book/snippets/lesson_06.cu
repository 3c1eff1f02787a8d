// Shared and constant memory, in lesson 06.

#include <vector>

#include "tests/book/snippets/snippet.hpp"

namespace snippets::lesson_06 {

__global__ void spread_heat(float* cells, int steps) {
  __shared__ float ring[64];
  const unsigned me = threadIdx.x;
  ring[me] = cells[me];
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    const float average = (ring[(me + 63) % 64] + ring[(me + 1) % 64]) / 2;
    __syncthreads();
    ring[me] = average;
  }
  cells[me] = ring[me];
}

TEST_CASE("06: heat spreads along a ring") {
  std::vector<float> start(64);
  start[0] = 8;
  hostside::DeviceBuffer<float> cells(start);
  spread_heat<<<1, 64>>>(cells.data(), 2);
  std::vector<float> expected(64);
  expected[0] = 4;
  expected[2] = expected[62] = 2;
  CHECK(cells.download() == expected);
}

__global__ void reverse_parts(double* values) {
  extern __shared__ double part[];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  part[threadIdx.x] = values[i];
  __syncthreads();
  values[i] = part[blockDim.x - 1 - threadIdx.x];
}

TEST_CASE("06: the launch gives the size of dynamic shared memory") {
  hostside::DeviceBuffer<double> values(std::vector<double>{1, 2, 3, 4, 5, 6});
  const unsigned blocks = 2;
  const unsigned threads = 3;
  reverse_parts<<<blocks, threads, threads * sizeof(double)>>>(values.data());
  CHECK(values.download() == std::vector<double>{3, 2, 1, 6, 5, 4});
}

__constant__ float limit;
__device__ int too_large;

__global__ void count_too_large(const float* values) {
  if (values[threadIdx.x] > limit) atomicAdd(&too_large, 1);
}

TEST_CASE("06: the host reaches device variables through their symbols") {
  hostside::DeviceBuffer<float> values(std::vector<float>{1, 3, 4, 5});
  const float new_limit = 2.5f;
  HOSTSIDE_CHECK(cudaMemcpyToSymbol(limit, &new_limit, sizeof new_limit));
  count_too_large<<<1, 4>>>(values.data());
  HOSTSIDE_CHECK(cudaGetLastError());
  int count = 0;
  HOSTSIDE_CHECK(cudaMemcpyFromSymbol(&count, too_large, sizeof count));
  CHECK(count == 3);
}

}  // namespace snippets::lesson_06
