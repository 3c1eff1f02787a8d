// Lesson 08. A memset or a copy stands in for each kernel.

#include <array>
#include <mutex>

#include "common/cuda/copy.hpp"
#include "tests/book/snippets/snippet.hpp"

namespace lesson_08 {

constexpr int all_bytes_one = 0x01010101;

TEST_CASE("08: a polling loop ends when the download has arrived") {
  const hostside::Stream owner;
  cudaStream_t stream = owner.get();
  hostside::DeviceBuffer<int> image(1);
  hostside::PinnedBuffer<int> preview(1);
  int shown = 0;
  const auto queue_preview = [&](cudaStream_t in) {
    HOSTSIDE_CHECK(cudaMemsetAsync(image.data(), 1, image.bytes(), in));
    hostside::copy_async(preview, image, in);
  };
  const auto handle_mouse_and_keyboard = [] {};
  const auto show_preview = [&] { shown = preview[0]; };

  queue_preview(stream);
  cudaError_t status = cudaErrorNotReady;
  while (status == cudaErrorNotReady) {
    handle_mouse_and_keyboard();
    status = cudaStreamQuery(stream);
  }
  HOSTSIDE_CHECK(status);
  show_preview();
  CHECK(shown == all_bytes_one);
}

TEST_CASE("08: a blocking stream waits for a plain memset") {
  const hostside::Stream owner(cudaStreamDefault);
  cudaStream_t stream = owner.get();
  hostside::DeviceBuffer<int> histogram(1);
  int* const bins = histogram.data();
  const std::size_t bytes = histogram.bytes();
  const auto queue_histogram = [](int* target, cudaStream_t in) {
    HOSTSIDE_CHECK(cudaMemsetAsync(target, 7, 1, in));
  };

  HOSTSIDE_CHECK(cudaMemset(bins, 0, bytes));
  queue_histogram(bins, stream);
  CHECK(read_int(bins) == 7);
}

TEST_CASE("08: an event orders two streams") {
  const std::array<hostside::Stream, 2> streams;
  cudaStream_t producer = streams[0].get();
  cudaStream_t consumer = streams[1].get();
  hostside::DeviceBuffer<int> data(1);
  hostside::PinnedBuffer<int> result(1);
  HOSTSIDE_CHECK(cudaMemsetAsync(data.data(), 1, data.bytes(), producer));

  cudaEvent_t event = nullptr;
  HOSTSIDE_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  HOSTSIDE_CHECK(cudaEventRecord(event, producer));
  HOSTSIDE_CHECK(cudaStreamWaitEvent(consumer, event));
  HOSTSIDE_CHECK(cudaEventDestroy(event));

  hostside::copy_async(result, data, consumer);
  streams[1].synchronize();
  CHECK(result[0] == all_bytes_one);
}

TEST_CASE("08: events in two streams have a time between them") {
  const std::array<hostside::Stream, 2> streams;
  cudaStream_t top_stream = streams[0].get();
  cudaStream_t bottom_stream = streams[1].get();
  const std::array events{hostside::Event(cudaEventDefault), hostside::Event(cudaEventDefault)};
  cudaEvent_t top_done = events[0].get();
  cudaEvent_t bottom_done = events[1].get();

  HOSTSIDE_CHECK(cudaEventRecord(top_done, top_stream));
  HOSTSIDE_CHECK(cudaEventRecord(bottom_done, bottom_stream));
  for (const hostside::Stream& stream : streams) stream.synchronize();
  float milliseconds = 0;
  HOSTSIDE_CHECK(cudaEventElapsedTime(&milliseconds, top_done, bottom_done));
  CHECK(milliseconds == events[1].milliseconds_since(events[0]));
}

struct Progress {
  std::mutex mutex;
  int frames = 0;
};

void count_frame(void* data) {
  Progress& progress = *static_cast<Progress*>(data);
  const std::scoped_lock lock(progress.mutex);
  ++progress.frames;
}

TEST_CASE("08: a host function has run when its stream has finished") {
  const hostside::Stream owner;
  cudaStream_t stream = owner.get();
  Progress progress;
  HOSTSIDE_CHECK(cudaLaunchHostFunc(stream, count_frame, &progress));
  owner.synchronize();
  CHECK(progress.frames == 1);
}

}  // namespace lesson_08
