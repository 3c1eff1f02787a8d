// A doorbell for a grid that fills the GPU. The starter has the three mistakes from the lesson.

#include <atomic>
#include <thread>

#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"
#include "lessons/11_persistent_kernels/host_wait.hpp"
#include "lessons/11_persistent_kernels/wait_for_change.cuh"

constexpr unsigned threads = 256;

struct Mailbox {
  unsigned posted;
  unsigned done;
};

/// For each task, every thread of the grid calls `work()` exactly once. `Work` is any copyable type
/// with a __device__ operator(). `*arrived` is a counter in device memory that starts at zero.
template <typename Work>
__global__ void serve(volatile Mailbox* box, unsigned* arrived, Work work) {
#ifdef STARTER
  // TODO: this kernel and run() must also be right when one block is much slower than the others
  // (about 10 lines in all).
  while (wait_for_change(&box->posted, 0) != quit) {
    work();
    __syncthreads();
    if (blockIdx.x == 0 && threadIdx.x == 0) {
      __threadfence_system();
      box->posted = 0;
    }
  }
#else
  // Each block remembers the number of its last task, so nobody has to reset a flag.
  for (unsigned task = 0; (task = wait_for_change(&box->posted, task)) != quit;) {
    work();
    __syncthreads();  // Thread 0 reports for the whole block.
    if (threadIdx.x == 0) {
      __threadfence_system();  // Orders this block's results before the counter.
      // The last block's atomicInc sets the counter to zero, so it is ready for the next task.
      if (atomicInc(arrived, gridDim.x - 1) == gridDim.x - 1) {
        __threadfence_system();  // Orders the counter before the flag.
        box->done = task;
      }
    }
  }
#endif
}

/// Launches serve<Work> once, with exactly as many blocks as the current device can hold at once.
template <typename Work>
class Crew {
 public:
  explicit Crew(Work work) {
#ifdef STARTER
    // TODO: this number must be right for any device and any Work (about 6 lines).
    const int blocks = 1024;
#else
    // The number also depends on the kernel's registers and shared memory, so ask CUDA.
    int device = 0;
    int multiprocessors = 0;
    int each = 0;
    HOSTSIDE_CHECK(cudaGetDevice(&device));
    HOSTSIDE_CHECK(
        cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    HOSTSIDE_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, serve<Work>, threads, 0));
    const int blocks = each * multiprocessors;
#endif
    box_[0] = {};
    arrived_.zero();
    serve<<<blocks, threads, 0, stream_.get()>>>(box_.device_data(), arrived_.data(), work);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  ~Crew() {
    std::atomic_ref(box_[0].posted).store(quit);
    HOSTSIDE_WARN(cudaStreamSynchronize(stream_.get()));
  }

  /// Runs one task. When run() returns, every thread has done the task, and the host may read what
  /// the threads wrote.
  void run() {
    HostWait wait(stream_.get());
#ifdef STARTER
    std::atomic_ref(box_[0].posted).store(1);
    while (std::atomic_ref(box_[0].posted).load() != 0) wait.pause();
#else
    std::atomic_ref(box_[0].posted).store(++task_);
    while (std::atomic_ref(box_[0].done).load() != task_) wait.pause();
#endif
  }

 private:
  hostside::Stream stream_;
  hostside::PinnedBuffer<Mailbox> box_{1};
  hostside::DeviceBuffer<unsigned> arrived_{1};
  unsigned task_ = 0;
};
