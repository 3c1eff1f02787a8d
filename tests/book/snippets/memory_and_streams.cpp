// Lessons 05, 08, 10 and 12, where they launch no kernel.

#include <array>

#include "common/cuda/graph.hpp"
#include "lessons/12_capstone/given/future.hpp"
#include "tests/book/snippets/snippet.hpp"

namespace {

cudaMemoryType kind_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  HOSTSIDE_CHECK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

TEST_CASE("05: data goes to the device and back") {
  constexpr std::size_t count = 3;
  int host[count] = {1, 2, 3};
  int* device = nullptr;
  const std::size_t bytes = count * sizeof(int);
  HOSTSIDE_CHECK(cudaMalloc(reinterpret_cast<void**>(&device), bytes));
  HOSTSIDE_CHECK(cudaMemset(device, 0, bytes));
  HOSTSIDE_CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
  HOSTSIDE_CHECK(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
  HOSTSIDE_CHECK(cudaFree(device));
  CHECK(host[2] == 3);
}

TEST_CASE("05: pinned memory is given back") {
  const std::size_t bytes = 64;
  int* host = nullptr;
  HOSTSIDE_CHECK(cudaMallocHost(reinterpret_cast<void**>(&host), bytes));
  HOSTSIDE_CHECK(cudaFreeHost(host));
  CHECK(kind_of(host) == cudaMemoryTypeUnregistered);
}

TEST_CASE("05: managed memory is a kind of its own", "[managed]") {
  const std::size_t bytes = 64;
  void* values = nullptr;
  HOSTSIDE_CHECK(cudaMallocManaged(&values, bytes));
  CHECK(kind_of(values) == cudaMemoryTypeManaged);
}

TEST_CASE("05: registered memory is pinned, and has a device address") {
  std::vector<int> memory(1024, 5);
  int* const host = memory.data();
  const std::size_t bytes = memory.size() * sizeof(int);
  HOSTSIDE_CHECK(cudaHostRegister(host, bytes, cudaHostRegisterMapped));
  void* device = nullptr;
  HOSTSIDE_CHECK(cudaHostGetDevicePointer(&device, host, 0));
  CHECK(device != nullptr);
  CHECK(kind_of(host) == cudaMemoryTypeHost);
  HOSTSIDE_CHECK(cudaHostUnregister(host));
  CHECK(kind_of(host) == cudaMemoryTypeUnregistered);
}

TEST_CASE("05: a 2D copy puts each row at its pitch") {
  const int source[] = {1, 2, 3, 4};
  const std::size_t row_bytes = 2 * sizeof(int);
  const std::size_t source_pitch = row_bytes;
  const std::size_t height = 2;
  const cudaMemcpyKind direction = cudaMemcpyHostToDevice;
  void* target = nullptr;
  std::size_t target_pitch = 0;
  HOSTSIDE_CHECK(cudaMallocPitch(&target, &target_pitch, row_bytes, height));
  cudaMemcpy2D(target, target_pitch, source, source_pitch, row_bytes, height, direction);
  CHECK(read_int(static_cast<char*>(target) + target_pitch) == 3);
}

TEST_CASE("08: streams are made and destroyed") {
  cudaStream_t stream = nullptr;
  HOSTSIDE_CHECK(cudaStreamCreate(&stream));
  HOSTSIDE_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  HOSTSIDE_CHECK(cudaStreamDestroy(stream));
  CHECK(stream != nullptr);
}

void on_done(void* data) { *static_cast<bool*>(data) = true; }

TEST_CASE("08: an event orders two streams, and a host function takes its turn") {
  const std::array<hostside::Stream, 2> streams;
  cudaStream_t producer = streams[0].get();
  cudaStream_t consumer = streams[1].get();
  bool done = false;
  void* const data = &done;
  cudaStream_t stream = producer;
  HOSTSIDE_CHECK(cudaLaunchHostFunc(stream, on_done, data));

  cudaEvent_t event = nullptr;
  HOSTSIDE_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  HOSTSIDE_CHECK(cudaEventRecord(event, producer));
  HOSTSIDE_CHECK(cudaStreamWaitEvent(consumer, event));
  HOSTSIDE_CHECK(cudaEventDestroy(event));
  HOSTSIDE_CHECK(cudaStreamSynchronize(consumer));
  CHECK(done);
}

TEST_CASE("08: two events have a time between them") {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  for (cudaEvent_t* event : {&start, &stop}) {
    HOSTSIDE_CHECK(cudaEventCreate(event));
    HOSTSIDE_CHECK(cudaEventRecord(*event));
  }
  HOSTSIDE_CHECK(cudaEventSynchronize(stop));
  float milliseconds = 0;
  HOSTSIDE_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CHECK(milliseconds >= 0);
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
