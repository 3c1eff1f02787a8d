#pragma once

// A host that polls a flag must also query again and again. Otherwise, CUDA does not promise that
// the kernel runs. Do clean_shutdown.cu before you read HostWait: it has a part of the answer.

#include <cuda_runtime_api.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <thread>

#include "common/cuda/check.hpp"

/// Tells a waiting host when to make its next query. A fast reply arrives before the first query.
class QueryTimer {
 public:
  /// The first call starts the timer. Later calls return true once in each 100 microseconds.
  [[nodiscard]] bool due() {
    const Clock::time_point now = Clock::now();
    if (next_ && now < *next_) return false;
    const bool started = next_.has_value();
    next_ = now + std::chrono::microseconds(100);
    return started;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> next_;
};

/// One wait of the host for a kernel's flag. Construct a new HostWait for each task.
class HostWait {
 public:
  explicit HostWait(cudaStream_t kernel_stream) : stream_(kernel_stream) {}

  /// Call this after each read of the flag that finds no reply. Throws hostside::CudaError if the
  /// kernel has faulted, and std::runtime_error if the kernel has ended without a reply.
  void pause() {
    if (ended_) throw std::runtime_error("no kernel is running in the stream that HostWait has");
    if (timer_.due()) query();
    std::this_thread::yield();
  }

 private:
  void query() {
    const cudaError_t state = cudaStreamQuery(stream_);
    if (state == cudaErrorNotReady) return;
    HOSTSIDE_CHECK(state);
    ended_ = true;  // The kernel may have replied just before, so let the caller read once more.
  }

  cudaStream_t stream_;
  QueryTimer timer_;
  bool ended_ = false;
};
