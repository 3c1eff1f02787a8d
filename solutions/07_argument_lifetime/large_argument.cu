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
#ifdef STARTER
    // TODO: `on_device` must point to a copy of the table in device memory (about 4 lines).
    const Table* on_device = &table;
#else
    Table* const on_device = device_table_.data();
    // The copy is in the same stream as the kernels. So it cannot overwrite the table while the
    // previous kernel is reading it.
    HOSTSIDE_CHECK(cudaMemcpyAsync(on_device, &table, sizeof table, cudaMemcpyDefault, stream_));
    // If the table is pinned, the copy may not have read it yet. Wait before the launch, so that
    // the wait does not include the kernel.
    HOSTSIDE_CHECK(cudaStreamSynchronize(stream_));
#endif
    look_up<<<(count + 255) / 256, 256, 0, stream_>>>(pixels, count, on_device);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

 private:
  cudaStream_t stream_;
#ifdef STARTER
  // TODO: add what `map` needs, if anything.
#else
  // This is a member, because freeing a local buffer would wait for the kernel.
  hostside::DeviceBuffer<Table> device_table_{1};
#endif
};
