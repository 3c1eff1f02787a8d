// Runs 100 small kernels 10 times, with launches and as a graph. Run it with `./course profile`,
// which shows an estimated time for each named range.

#include <nvtx3/nvToolsExt.h>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/stream.hpp"

constexpr int rounds = 10;

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

void queue_kernels(int* values, int amount, cudaStream_t stream) {
  for (int i = 0; i < 100; ++i) add<<<1, 256, 0, stream>>>(values, amount);
  HOSTSIDE_CHECK(cudaGetLastError());
}

int main() {
  const hostside::Stream stream;
  hostside::DeviceBuffer<int> values(256);
  values.zero();

  // A kernel's first launch is slow, so keep it out of the comparison.
  queue_kernels(values.data(), 1, stream.get());
  stream.synchronize();

  nvtxRangePushA("1000 launches");
  for (int i = 0; i < rounds; ++i) queue_kernels(values.data(), 1, stream.get());
  stream.synchronize();
  nvtxRangePop();

  nvtxRangePushA("capture and instantiate");
  cudaGraph_t graph = nullptr;
  HOSTSIDE_CHECK(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
  queue_kernels(values.data(), 1, stream.get());
  HOSTSIDE_CHECK(cudaStreamEndCapture(stream.get(), &graph));
  cudaGraphExec_t executable = nullptr;
  HOSTSIDE_CHECK(cudaGraphInstantiate(&executable, graph, 0));
  HOSTSIDE_CHECK(cudaGraphDestroy(graph));
  nvtxRangePop();

  nvtxRangePushA("10 replays");
  for (int i = 0; i < rounds; ++i) HOSTSIDE_CHECK(cudaGraphLaunch(executable, stream.get()));
  stream.synchronize();
  nvtxRangePop();

  nvtxRangePushA("capture and update");
  HOSTSIDE_CHECK(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
  queue_kernels(values.data(), 2, stream.get());
  HOSTSIDE_CHECK(cudaStreamEndCapture(stream.get(), &graph));
  cudaGraphExecUpdateResultInfo info{};
  HOSTSIDE_CHECK(cudaGraphExecUpdate(executable, graph, &info));
  HOSTSIDE_CHECK(cudaGraphDestroy(graph));
  nvtxRangePop();

  HOSTSIDE_CHECK(cudaGraphExecDestroy(executable));
}
