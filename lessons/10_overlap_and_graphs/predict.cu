// A graph adds three numbers, which reach its kernel in three different ways. Then the host changes
// all three numbers, and replays the graph.

#include <cstdio>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

__global__ void add(int* sum, int by_value, const int* copied, const int* pointed_to) {
  *sum = by_value + *copied + *pointed_to;
}

int main() {
  const hostside::Stream stream;
  hostside::DeviceBuffer<int> copied(1);
  hostside::PinnedBuffer<int> host(4);
  int& sum = host[0] = 0;
  int& source = host[1] = 10;
  host[2] = 100;
  host[3] = 200;
  int by_value = 1;
  const int* pointer = &host[2];

  cudaGraph_t graph = nullptr;
  HOSTSIDE_CHECK(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
  HOSTSIDE_CHECK(
      cudaMemcpyAsync(copied.data(), &source, sizeof(int), cudaMemcpyDefault, stream.get()));
  add<<<1, 1, 0, stream.get()>>>(&sum, by_value, copied.data(), pointer);
  HOSTSIDE_CHECK(cudaStreamEndCapture(stream.get(), &graph));
  stream.synchronize();
  std::printf("after the capture:  %d\n", sum);

  cudaGraphExec_t executable = nullptr;
  HOSTSIDE_CHECK(cudaGraphInstantiate(&executable, graph, 0));
  HOSTSIDE_CHECK(cudaGraphLaunch(executable, stream.get()));
  stream.synchronize();
  std::printf("after one replay:   %d\n", sum);

  by_value = 2;
  source = 20;
  pointer = &host[3];
  HOSTSIDE_CHECK(cudaGraphLaunch(executable, stream.get()));
  stream.synchronize();
  std::printf("after the changes:  %d\n", sum);
  std::printf("the host's own sum: %d\n", by_value + source + *pointer);

  HOSTSIDE_CHECK(cudaGraphExecDestroy(executable));
  HOSTSIDE_CHECK(cudaGraphDestroy(graph));
}
