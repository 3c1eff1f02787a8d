// A table of 128 KiB is too large to be a kernel's argument. Send it through device memory. For the
// caller, this must be as safe as passing the table by value.

#include <cstdint>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"

/// The new value for each possible value of a pixel.
struct Table {
  std::uint16_t entries[65536];
};

// Given.
__global__ void look_up(std::uint16_t* pixels, int count, const Table* table) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) pixels[i] = table->entries[pixels[i]];
}

/// Changes the brightness of an image's pixels: it replaces each pixel by its entry in a table.
class ToneMapper {
 public:
  explicit ToneMapper(cudaStream_t stream) : stream_(stream) {}

  // The last kernel may still be reading the members.
  ~ToneMapper() { HOSTSIDE_WARN(cudaStreamSynchronize(stream_)); }

  /// Queues the kernel on `count` pixels, with a copy of `table` in device memory. `count` is at
  /// least 1. `table` may be in pageable or pinned memory. The caller may change or destroy `table`
  /// as soon as this function returns.
  ///
  /// This function may wait for earlier work in its own stream, and for its own copy. It must not
  /// wait for its kernel, or for any other stream.
  void map(std::uint16_t* pixels, int count, const Table& table) {
    // TODO: `on_device` must point to a copy of the table in device memory (about 4 lines).
    const Table* on_device = &table;
    look_up<<<(count + 255) / 256, 256, 0, stream_>>>(pixels, count, on_device);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

 private:
  cudaStream_t stream_;
  // TODO: add what `map` needs, if anything.
};
