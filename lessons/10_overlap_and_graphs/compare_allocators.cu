// Runs 50 steps that each need scratch memory, with two allocators. Run it with
// `./course profile`, which shows an estimated time for each of the two named ranges.

#include <nvtx3/nvToolsExt.h>

#include <cstddef>

#include "common/cuda/check.hpp"
#include "common/cuda/stream.hpp"

constexpr int steps = 50;
constexpr std::size_t bytes = 4 << 20;

__global__ void work(void* scratch) { static_cast<unsigned*>(scratch)[threadIdx.x] = threadIdx.x; }

void step_that_waits(cudaStream_t stream) {
  void* scratch = nullptr;
  HOSTSIDE_CHECK(cudaMalloc(&scratch, bytes));
  work<<<1, 256, 0, stream>>>(scratch);
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaStreamSynchronize(stream));
  HOSTSIDE_CHECK(cudaFree(scratch));
}

void step_in_stream_order(cudaStream_t stream) {
  void* scratch = nullptr;
  HOSTSIDE_CHECK(cudaMallocAsync(&scratch, bytes, stream));
  work<<<1, 256, 0, stream>>>(scratch);
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaFreeAsync(scratch, stream));
}

int main() {
  const hostside::Stream stream;

  // The first launch and the first use of the pool are slow, so keep them out of the comparison.
  step_in_stream_order(stream.get());

  nvtxRangePushA("cudaMallocAsync");
  for (int i = 0; i < steps; ++i) step_in_stream_order(stream.get());
  stream.synchronize();
  nvtxRangePop();

  nvtxRangePushA("cudaMalloc");
  for (int i = 0; i < steps; ++i) step_that_waits(stream.get());
  nvtxRangePop();
}
