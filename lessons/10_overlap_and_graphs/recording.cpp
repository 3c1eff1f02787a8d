// Write a class that captures a stream's work once, and replays it with a single call:
//
//     const Recording frame(stream, [&] { for (int i = 0; i < 100; ++i) queue_step(stream); });
//     while (running) frame.replay(stream);

#include <cuda_runtime_api.h>

#include <functional>

#include "common/cuda/check.hpp"

class Recording {
 public:
  /// Calls `queue_work` once, and captures the work that it queues in `stream`. None of that work
  /// runs yet. During the capture, other threads may use CUDA, and may allocate memory.
  ///
  /// If `queue_work` throws, that same exception reaches the caller. If the capture or the
  /// instantiation fails, throws hostside::CudaError. After any failure, the stream works as
  /// before, and nothing leaks.
  ///
  /// Advice: a cudaMalloc in `queue_work` should fail, because no replay would repeat it.
  /// Advice: if ending an invalidated capture fails, clear that error from the last-error slot.
  Recording(cudaStream_t stream, const std::function<void()>& queue_work) {
    // TODO: this work must not run now, but at each replay (about 6 lines).
    // TODO: the stream must work as before, even if this call throws (about 7 lines).
    queue_work();
  }

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  /// Releases everything that the constructor created.
  ~Recording() {}

  /// Queues all the captured work in `stream`, which may be any stream, and does not wait for it.
  /// This function must be fast: it makes one graph launch, and builds nothing first.
  void replay(cudaStream_t stream) const {
    // TODO: this function and the destructor must do what their comments say (2 lines).
  }

 private:
  cudaGraphExec_t executable_ = nullptr;
};
