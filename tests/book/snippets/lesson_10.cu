#include "common/cuda/graph.hpp"
#include "tests/book/snippets/snippet.hpp"

namespace lesson_10_snippets {

__global__ void add_gravity(float* force) { *force += 10; }
__global__ void accelerate(float* speed, const float* force) { *speed += *force; }

TEST_CASE("10: a graph is captured once, and replayed many times") {
  const hostside::Stream owner;
  cudaStream_t stream = owner.get();
  hostside::DeviceBuffer<float> state(2);
  state.zero();
  float* const speed = state.data();
  float* const force = state.data() + 1;

  HOSTSIDE_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  HOSTSIDE_CHECK(cudaMemsetAsync(force, 0, sizeof(float), stream));
  add_gravity<<<1, 1, 0, stream>>>(force);
  accelerate<<<1, 1, 0, stream>>>(speed, force);
  cudaGraph_t graph = nullptr;
  HOSTSIDE_CHECK(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t executable = nullptr;
  HOSTSIDE_CHECK(cudaGraphInstantiate(&executable, graph, 0));
  for (int step = 0; step < 1000; ++step) HOSTSIDE_CHECK(cudaGraphLaunch(executable, stream));

  owner.synchronize();
  CHECK(state.download()[0] == 10'000);
  HOSTSIDE_CHECK(cudaGraphDestroy(graph));
  HOSTSIDE_CHECK(cudaGraphExecDestroy(executable));
}

TEST_CASE("10: an update gives an executable graph new values") {
  const hostside::Stream stream;
  hostside::DeviceBuffer<int> value(1);
  const auto capture_fill = [&](int byte) {
    return hostside::Graph::capture(stream.get(), [&] {
      HOSTSIDE_CHECK(cudaMemsetAsync(value.data(), byte, sizeof(int), stream.get()));
    });
  };
  const hostside::ExecutableGraph first(capture_fill(1));
  const hostside::Graph second = capture_fill(2);
  cudaGraphExec_t executable = first.get();
  cudaGraph_t new_graph = second.get();

  cudaGraphExecUpdateResultInfo info{};
  const cudaError_t status = cudaGraphExecUpdate(executable, new_graph, &info);

  CHECK(status == cudaSuccess);
  first.launch(stream.get());
  stream.synchronize();
  CHECK(read_int(value.data()) == 0x02020202);
}

TEST_CASE("10: the library's graph takes new work") {
  const hostside::Stream stream;
  hostside::DeviceBuffer<int> value(1);
  const auto queue_frame = [&] { cudaMemsetAsync(value.data(), 1, sizeof(int), stream.get()); };
  const auto queue_other_frame = [&] { cudaMemsetAsync(value.data(), 0, 4, stream.get()); };
  hostside::ExecutableGraph frame(hostside::Graph::capture(stream.get(), queue_frame));
  frame.launch(stream.get());
  frame.assign(hostside::Graph::capture(stream.get(), queue_other_frame));
  frame.launch(stream.get());
  stream.synchronize();
  CHECK(read_int(value.data()) == 0);
}

}  // namespace lesson_10_snippets
