// Lessons 10 and 12, where they launch no kernel.

#include "common/cuda/graph.hpp"
#include "lessons/12_capstone/given/future.hpp"
#include "tests/book/snippets/snippet.hpp"

namespace {

TEST_CASE("10: a graph is captured, replayed and updated") {
  const hostside::Stream owner;
  cudaStream_t stream = owner.get();
  hostside::DeviceBuffer<int> value(1);
  const auto fill = [&](int byte) { cudaMemsetAsync(value.data(), byte, sizeof(int), stream); };
  const auto queue_the_work = [&](cudaStream_t) { fill(1); };

  cudaGraph_t graph = nullptr;
  HOSTSIDE_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  queue_the_work(stream);
  HOSTSIDE_CHECK(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t executable = nullptr;
  HOSTSIDE_CHECK(cudaGraphInstantiate(&executable, graph, 0));
  HOSTSIDE_CHECK(cudaGraphLaunch(executable, stream));
  owner.synchronize();
  CHECK(read_int(value.data()) == 0x01010101);

  const hostside::Graph second = hostside::Graph::capture(stream, [&] { fill(2); });
  cudaGraph_t new_graph = second.get();
  cudaGraphExecUpdateResultInfo info{};
  const cudaError_t status = cudaGraphExecUpdate(executable, new_graph, &info);
  CHECK(status == cudaSuccess);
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

struct Server {
  int collections = 0;
  void collect() { ++collections; }

  Counts keep_at_once(Counts counts) {
    Promise promise;
    Future future = promise.get_future([this] { collect(); });
    promise.set_value(counts);
    return future.get();
  }
};

TEST_CASE("12: a promise that has been kept needs no collecting") {
  Server server;
  CHECK(server.keep_at_once({.words = 3}).words == 3);
  CHECK(server.collections == 0);
}

}  // namespace
