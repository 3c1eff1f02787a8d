#pragma once

// Launches, checks and stops the kernel of step 2, as in lesson 11's clean_shutdown.cu.

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "common/cuda/pinned_buffer.hpp"
#include "lessons/12_capstone/given/ring.hpp"
#include "lessons/12_capstone/given/serve.cuh"

/// Keeps serve() running on a ring. The ring and the stream must live longer than the Worker. The
/// stream must be non-blocking, and have no other use. Any thread may call check() and stop().
class Worker {
 public:
  Worker(Ring& ring, cudaStream_t stream) : stream_(stream) {
    int device = 0;
    int multiprocessors = 0;
    HOSTSIDE_CHECK(cudaGetDevice(&device));
    HOSTSIDE_CHECK(
        cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    // One block for each multiprocessor always fits. Every block polls over the bus, so use
    // at most 64 blocks.
    const unsigned blocks =
        std::min({static_cast<unsigned>(multiprocessors), ring.capacity(), 64U});
    stop_[0] = 0;
    serve<<<blocks, worker_threads, 0, stream>>>(ring.slots(), ring.capacity(), stop_.data());
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Throws hostside::CudaError if the kernel has faulted, and std::runtime_error if it has ended.
  void check() const {
    const cudaError_t state = cudaStreamQuery(stream_);
    if (state == cudaErrorNotReady) return;
    HOSTSIDE_CHECK(state);
    throw std::runtime_error("the worker has ended");
  }

  /// Stops the kernel, and waits for its end. Jobs that are still in the ring might never be done.
  void stop() noexcept {
    std::atomic_ref(stop_[0]).store(1);
    HOSTSIDE_WARN(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_;
  hostside::PinnedBuffer<unsigned> stop_{1};
};
