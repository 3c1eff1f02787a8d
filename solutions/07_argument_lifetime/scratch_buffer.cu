// A launch copies a pointer, but not the memory that it points to. This file frees its temporary
// memory too early, for two reasons. Fix both.

#include <cstddef>

#include "common/cuda/check.hpp"

#ifdef STARTER
// TODO: the temporary memory must stay valid until its last use has run (about 3 lines, anywhere
// in this file).

#endif
// Given. Writes `from` into `to`, in reverse order.
__global__ void reverse(const int* from, int* to, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[count - 1 - i];
}

// Given.
__global__ void subtract(int* values, const int* amounts, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] -= amounts[i];
}

/// Device memory for work in one stream. The constructor and the destructor do not wait. A Scratch
/// may be destroyed as soon as its last use has been queued in that stream.
class Scratch {
 public:
  Scratch(std::size_t count, cudaStream_t stream) : stream_(stream) {
    HOSTSIDE_CHECK(cudaMallocAsync(&data_, count * sizeof(int), stream_));
  }

#ifdef STARTER
  ~Scratch() { HOSTSIDE_WARN(cudaFreeAsync(data_, nullptr)); }
#else
  // The free is in the stream that uses the memory, so it runs after the kernels in that stream.
  ~Scratch() { HOSTSIDE_WARN(cudaFreeAsync(data_, stream_)); }
#endif

  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] int* data() const { return data_; }

 private:
  int* data_ = nullptr;
  cudaStream_t stream_;
};

/// Queues work in `stream` that replaces each values[i] by values[i] - values[count - 1 - i], where
/// both are the old values. `count` is at least 1. This function does not wait. After the stream
/// has run, no temporary memory is still allocated, even if a call failed. Calls with different
/// streams do not affect each other.
void subtract_mirror(int* values, int count, cudaStream_t stream) {
  const int blocks = (count + 255) / 256;
#ifdef STARTER
  int* const mirror = Scratch(count, stream).data();
#else
  // A named object exists until the closing brace, so its free is queued after both launches.
  const Scratch scratch(count, stream);
  int* const mirror = scratch.data();
#endif
  reverse<<<blocks, 256, 0, stream>>>(values, mirror, count);
  HOSTSIDE_CHECK(cudaGetLastError());
  subtract<<<blocks, 256, 0, stream>>>(values, mirror, count);
  HOSTSIDE_CHECK(cudaGetLastError());
}
