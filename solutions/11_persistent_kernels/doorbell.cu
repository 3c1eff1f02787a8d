// One launch serves many tasks. The host gives each task to a waiting block through mapped memory.

#include <atomic>
#include <cstring>
#include <thread>

#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/11_persistent_kernels/deadline.cuh"
#include "lessons/11_persistent_kernels/host_wait.hpp"

constexpr unsigned threads = 64;
constexpr unsigned quit = ~0U;

struct Mailbox {
  unsigned posted;  // The host writes it: the newest task's number, from 1, or `quit`.
  unsigned done;    // The kernel writes it: the newest task whose output is complete.
  int input[threads];
  int output[threads];
};

/// All threads of the block call this function. It waits until `posted` is not `last`. It returns
/// the new value to every thread, or `quit` if a Deadline passes first. Every thread may then read
/// `input`.
/// Only one thread polls, and that thread sleeps between its reads.
__device__ unsigned wait_for_task(const Mailbox* box, unsigned last) {
#ifdef STARTER
  // TODO: about 12 lines.
  return quit;
#else
  __shared__ unsigned task;
  if (threadIdx.x == 0) {
    const volatile unsigned& posted = box->posted;
    const Deadline deadline;
    unsigned seen = posted;
    // Short sleeps find a task that comes soon. Longer sleeps keep the bus free.
    for (unsigned nap = 32; seen == last && !deadline.passed(); nap = min(2 * nap, 1024U)) {
      __nanosleep(nap);
      seen = posted;
    }
    __threadfence_system();  // Orders the read of the flag before the reads of the input.
    task = seen == last ? quit : seen;
  }
  __syncthreads();  // The other threads wait here, which costs nothing.
  return task;
#endif
}

/// All threads of the block call this function, each after it has written its part of `output`.
/// It tells the host that all of `output` may be read.
__device__ void report_done(Mailbox* box, unsigned task) {
#ifdef STARTER
  // TODO: about 5 lines.
#else
  __syncthreads();  // Thread 0 reports for all threads, so all must have written.
  if (threadIdx.x == 0) {
    __threadfence_system();  // Orders the output before the flag.
    static_cast<volatile unsigned&>(box->done) = task;
  }
#endif
}

// You do not need to change this kernel. Each task reverses the input.
__global__ void serve(Mailbox* box) {
  for (unsigned task = 0; (task = wait_for_task(box, task)) != quit;) {
    box->output[threadIdx.x] = box->input[threads - 1 - threadIdx.x];
    report_done(box, task);
  }
}

class Reverser {
 public:
  Reverser() {
    *box_ = {};
    serve<<<1, threads, 0, stream_.get()>>>(box_);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  ~Reverser() {
    std::atomic_ref(box_->posted).store(quit, std::memory_order_release);
    HOSTSIDE_WARN(cudaStreamSynchronize(stream_.get()));
  }

  /// Makes the running kernel reverse `threads` ints from `input` into `output`. Launches nothing.
  /// Advice: wait with a HostWait. A loop with no CUDA query gets a warning.
  void run(const int* input, int* output) {
#ifdef STARTER
    // TODO: `output` must hold the kernel's reply when this returns (about 6 lines).
#else
    std::memcpy(box_->input, input, sizeof box_->input);
    // On the host, the release store and the acquire load do the work of the two fences.
    std::atomic_ref(box_->posted).store(++task_, std::memory_order_release);
    const std::atomic_ref done(box_->done);
    HostWait wait(stream_.get());
    while (done.load(std::memory_order_acquire) != task_) wait.pause();
    std::memcpy(output, box_->output, sizeof box_->output);
#endif
  }

 private:
  hostside::Stream stream_;
  hostside::PinnedBuffer<Mailbox> memory_{1};  // Mapped. Both sides use the same address.
  Mailbox* box_ = memory_.data();
  unsigned task_ = 0;
};
