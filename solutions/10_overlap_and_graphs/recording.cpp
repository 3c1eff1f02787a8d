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
#ifdef STARTER
    // TODO: this work must not run now, but at each replay (about 6 lines).
    // TODO: the stream must work as before, even if this call throws (about 7 lines).
    queue_work();
#else
    // In the global mode, a cudaMalloc on any thread would fail, and invalidate this capture.
    HOSTSIDE_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    cudaGraph_t graph = nullptr;
    try {
      queue_work();
    } catch (...) {
      // Do not throw here. An invalidated capture ends with an error that would hide the cause.
      if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      static_cast<void>(cudaGetLastError());
      throw;
    }
    HOSTSIDE_CHECK(cudaStreamEndCapture(stream, &graph));

    // The executable graph is a copy. So destroy the graph, whether or not this call succeeds.
    const cudaError_t instantiated = cudaGraphInstantiate(&executable_, graph, 0);
    HOSTSIDE_WARN(cudaGraphDestroy(graph));
    HOSTSIDE_CHECK(instantiated);
#endif
  }

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

#ifdef STARTER
  /// Releases everything that the constructor created.
  ~Recording() {}

  /// Queues all the captured work in `stream`, which may be any stream, and does not wait for it.
  /// This function must be fast: it makes one graph launch, and builds nothing first.
  void replay(cudaStream_t stream) const {
    // TODO: this function and the destructor must do what their comments say (2 lines).
  }
#else
  /// Releases everything that the constructor created. Queued replays still run.
  ~Recording() { HOSTSIDE_WARN(cudaGraphExecDestroy(executable_)); }

  /// Queues all the captured work in `stream`, which may be any stream, and does not wait for it.
  /// This function must be fast: it makes one graph launch, and builds nothing first.
  void replay(cudaStream_t stream) const { HOSTSIDE_CHECK(cudaGraphLaunch(executable_, stream)); }
#endif

 private:
  cudaGraphExec_t executable_ = nullptr;
};
