// The host side of a common but broken persistent kernel. Keep the design: there is one launch of
// add_up, which reads device memory. Fix the code so that nothing waits for that kernel before it
// has been told to quit.

#include <atomic>
#include <thread>

#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/11_persistent_kernels/deadline.cuh"
#include "lessons/11_persistent_kernels/host_wait.hpp"

constexpr unsigned count = 64;
constexpr unsigned quit = ~0U;

volatile __device__ unsigned posted;  // The newest task's number, or `quit`.

struct Reply {
  unsigned done;
  int total;
};

__global__ void add_up(const int* values, volatile Reply* reply) {
  for (unsigned task = 1;; ++task) {
    const Deadline deadline;
    while (posted < task && !deadline.passed()) __nanosleep(200);
    if (posted != task) return;
    int total = 0;
    for (unsigned i = 0; i < count; ++i) total += values[i];
    reply->total = total;
    __threadfence_system();
    reply->done = task;
  }
}

__global__ void square(int* values) { values[threadIdx.x] *= values[threadIdx.x]; }

// TODO: this file has five bugs. The grader shows one at a time (about 10 lines in all).
class Adder {
 public:
  Adder() {
    reply_[0] = {};
    HOSTSIDE_CHECK(post(0));
    add_up<<<1, 1>>>(values_.data(), reply_.device_data());
    HOSTSIDE_CHECK(cudaDeviceSynchronize());  // To see that it started.
  }

  /// Stops the kernel and waits for its end, before the members free its memory.
  ~Adder() {
    HOSTSIDE_WARN(post(quit));
    HOSTSIDE_WARN(cudaDeviceSynchronize());
  }

  /// Returns the sum of `count` values. If `squared` is true, the kernel `square` first replaces
  /// each value with its square.
  int sum(const int* values, bool squared) {
    HOSTSIDE_CHECK(cudaMemcpy(values_.data(), values, values_.bytes(), cudaMemcpyHostToDevice));
    if (squared) square<<<1, count>>>(values_.data());
    HOSTSIDE_CHECK(cudaGetLastError());
    HOSTSIDE_CHECK(post(++task_));
    HostWait wait(nullptr);  // If you move add_up to another stream, name that stream here.
    while (std::atomic_ref(reply_[0].done).load() != task_) wait.pause();
    return reply_[0].total;
  }

 private:
  /// Sets `posted`, and waits until the value has arrived.
  cudaError_t post(unsigned value) {
    const cudaError_t status = cudaMemcpyToSymbol(posted, &value, sizeof value);
    return status != cudaSuccess ? status : cudaStreamSynchronize(nullptr);
  }

  hostside::DeviceBuffer<int> values_{count};
  hostside::PinnedBuffer<Reply> reply_{1};
  unsigned task_ = 0;
};
