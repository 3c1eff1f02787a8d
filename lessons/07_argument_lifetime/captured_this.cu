// A lambda is a struct that contains what the lambda captures, and a launch copies that struct.
// The kernel here needs only two numbers from its object, but it faults. Fix the lambda.

#include "common/cuda/check.hpp"

// Given. Calls body(i) for each i below count.
template <typename Body>
__global__ void for_each_index(int count, Body body) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

/// Corrects the readings of a sensor.
class Calibration {
 public:
  Calibration(int gain, int offset) : gain_(gain), offset_(offset) {}

  /// Queues work in `stream` that replaces each of the `count` readings by reading * gain + offset.
  /// `count` is at least 1. This function does not wait. The object may be changed or destroyed as
  /// soon as the function returns.
  void apply(int* readings, int count, cudaStream_t stream) const {
    // TODO: the kernel must get the gain and the offset as they are now (about 3 lines).
    const auto correct = [=, this] __device__(int i) {
      readings[i] = readings[i] * gain_ + offset_;
    };
    for_each_index<<<(count + 255) / 256, 256, 0, stream>>>(count, correct);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

 private:
  int gain_;
  int offset_;
};
