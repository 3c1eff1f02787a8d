// A persistent kernel and its owner. The owner must be able to stop the kernel. The owner must also
// notice when the kernel has faulted or has reached its deadline.

#include <atomic>
#include <stdexcept>
#include <thread>

#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/11_persistent_kernels/deadline.cuh"

struct Mailbox {
  unsigned posted;
  unsigned done;
  unsigned stop;  // The host sets it to 1 to end the kernel.
  const int* address;
  int value;
};

// Runs as one thread. Each task reads an int from device memory, and faults if the address is bad.
__global__ void serve(volatile Mailbox* box, unsigned idle_seconds) {
#ifdef STARTER
  // TODO: the kernel must end soon after `stop` is set, also when no task comes (about 1 line).
#endif
  for (unsigned task = 1; box->stop == 0; ++task) {
    const Deadline deadline(idle_seconds);
    while (box->posted != task) {
#ifndef STARTER
      // An idle kernel is always in this loop, so this loop must read the stop flag too.
      if (box->stop != 0) return;
#endif
      if (deadline.passed()) return;
      __nanosleep(200);
    }
    __threadfence_system();
    box->value = *box->address;
    __threadfence_system();
    box->done = task;
  }
}

class Fetcher {
 public:
  /// The kernel ends by itself when it has had no task for `idle_seconds`.
  explicit Fetcher(unsigned idle_seconds = 60) {
    box_[0] = {};
    serve<<<1, 1, 0, stream_.get()>>>(box_.device_data(), idle_seconds);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  /// Stops the kernel at once, waits until the kernel has ended, and leaks nothing. It never
  /// throws, even after a fault.
  ~Fetcher() {
#ifdef STARTER
    // TODO: it must be safe for the members to free their memory after this body (about 2 lines).
#else
    // Stop and wait here. The members free their memory after this body.
    std::atomic_ref(box_[0].stop).store(1);
    HOSTSIDE_WARN(cudaStreamSynchronize(stream_.get()));
#endif
  }

  /// Returns the int at a device address. Throws hostside::CudaError if the kernel has faulted.
  /// Throws std::runtime_error if the kernel has ended without a reply to this task. If the kernel
  /// replied just before it ended, fetch() returns that reply.
  /// Advice: write the query yourself, and do not copy it from HostWait.
  int fetch(const int* address) {
    box_[0].address = address;
    std::atomic_ref(box_[0].posted).store(++task_);
    while (!answered()) {
#ifdef STARTER
      // TODO: this loop must be right for every status that the query can return (about 4 lines).
      if (cudaStreamQuery(stream_.get()) == cudaSuccess) break;
#else
      const cudaError_t state = cudaStreamQuery(stream_.get());
      if (state != cudaErrorNotReady) {
        HOSTSIDE_CHECK(state);
        // Since the last read of the flag, the kernel may have replied and then ended.
        if (!answered()) throw std::runtime_error("the kernel has ended");
      }
#endif
      std::this_thread::yield();
    }
    return box_[0].value;
  }

 private:
  bool answered() { return std::atomic_ref(box_[0].done).load() == task_; }

  hostside::Stream stream_;
  hostside::PinnedBuffer<Mailbox> box_{1};
  unsigned task_ = 0;
};
