// One launch serves three tasks. What does the query return after each task? Does the copy return?

#include <atomic>
#include <cstdio>

#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/11_persistent_kernels/host_wait.hpp"
#include "lessons/11_persistent_kernels/wait_for_change.cuh"

struct Mailbox {
  unsigned posted;
  unsigned done;
  unsigned total;
};

__global__ void keep_total(volatile Mailbox* box) {
  unsigned total = 0;
  for (unsigned task = 0; (task = wait_for_change(&box->posted, task)) != quit;) {
    total += 10 * task;
    box->total = total;
    __threadfence_system();
    box->done = task;
  }
}

int main() {
  hostside::Stream stream;
  hostside::DeviceBuffer<int> other(1);
  hostside::PinnedBuffer<Mailbox> box(1);
  box[0] = {};
  keep_total<<<1, 1, 0, stream.get()>>>(box.device_data());
  HOSTSIDE_CHECK(cudaGetLastError());

  for (unsigned task = 1; task <= 3; ++task) {
    std::atomic_ref(box[0].posted).store(task);
    HostWait wait(stream.get());
    while (std::atomic_ref(box[0].done).load() != task) wait.pause();
    std::printf("task %u: total %u, stream: %s\n", task, box[0].total,
                cudaGetErrorName(cudaStreamQuery(stream.get())));
  }
  int value = 7;
  std::printf(
      "a copy in the default stream: %s\n",
      cudaGetErrorName(cudaMemcpy(other.data(), &value, sizeof value, cudaMemcpyHostToDevice)));

  std::atomic_ref(box[0].posted).store(quit);
  std::printf("after quit: %s\n", cudaGetErrorName(cudaStreamSynchronize(stream.get())));
}
