// Fix this code. It worked for years. Then --default-stream=per-thread was added to the compiler
// options of this file. Now the second kernel sometimes reads data that is only partly written.

#include "common/cuda/check.hpp"
// You may include any header of common/cuda.

__global__ void square(const int* in, int* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) out[i] = in[i] * in[i];
}

__global__ void mirror(const int* in, int* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) out[i] = in[size - 1 - i];
}

/// One batch of data that passes from one thread to another. The first thread calls `produce` once.
/// After that call has returned, the second thread calls `consume` once. Each array is `size` ints
/// of device memory.
///
/// Each kernel runs after the earlier work, and before the later work, in the default stream of the
/// thread that launches it. Each call returns without waiting for the device. Neither kernel may
/// wait for the work of a third thread.
class Batch {
 public:
  Batch(int* middle, int size) : middle_(middle), size_(size) {}

  /// Writes the squares of `input` to the middle array.
  void produce(const int* input) {
    square<<<blocks(), 256>>>(input, middle_, size_);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  /// Writes the middle array to `output`, in reverse order.
  void consume(int* output) {
    // TODO: `mirror` must not start before `square` has finished (about 4 lines in the class).
    mirror<<<blocks(), 256>>>(middle_, output, size_);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

 private:
  [[nodiscard]] int blocks() const { return (size_ + 255) / 256; }

  int* middle_;
  int size_;
};
