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
  // TODO: the kernel must end soon after `stop` is set, also when no task comes (about 1 line).
  for (unsigned task = 1; box->stop == 0; ++task) {
    const Deadline deadline(idle_seconds);
    while (box->posted != task) {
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
    // TODO: it must be safe for the members to free their memory after this body (about 2 lines).
  }

  /// Returns the int at a device address. Throws hostside::CudaError if the kernel has faulted.
  /// Throws std::runtime_error if the kernel has ended without a reply to this task. If the kernel
  /// replied just before it ended, fetch() returns that reply.
  /// Advice: write the query yourself, and do not copy it from HostWait.
  int fetch(const int* address) {
    box_[0].address = address;
    std::atomic_ref(box_[0].posted).store(++task_);
    while (!answered()) {
      // TODO: this loop must be right for every status that the query can return (about 4 lines).
      if (cudaStreamQuery(stream_.get()) == cudaSuccess) break;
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
