// A program gives its CUDA work to a pool of worker threads. Other code uses the same pool.
//
//     pool.submit(with_my_context([&] { HOSTSIDE_CHECK(cuMemAlloc(&address, bytes)); }));
//
// This code worked while the pool ran each job at once, on the thread that submitted the job. Make
// it work when the job runs on another thread.
//
// You start no thread here, because the pool has its own threads. with_my_context runs on the
// thread that submits the job. The function that with_my_context returns runs on a worker.

#include <cuda.h>

#include <functional>
#include <utility>

#include "common/cuda/check.hpp"

using Job = std::function<void()>;

#ifdef STARTER
// Each exercise is built alone. If you want to use your ScopedContext, paste it here.
#else
class ScopedContext {
 public:
  explicit ScopedContext(CUcontext context) { HOSTSIDE_CHECK(cuCtxPushCurrent(context)); }
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
  ~ScopedContext() { HOSTSIDE_WARN(cuCtxPopCurrent(nullptr)); }
};
#endif

/// Wraps `job` so that it runs in the context that is current now, on the calling thread. The
/// caller has a current context, and keeps that context alive. The caller also continues to use the
/// context, so the caller's stack must not change.
///
/// The wrapped job may be run later, on any thread, any number of times. That thread may have
/// contexts of its own, or none. Afterwards, that thread's stack is as it was. If `job` throws, the
/// stack is also restored, and the exception reaches the code that ran the wrapped job.
Job with_my_context(Job job) {
#ifdef STARTER
  // TODO: on any thread, the job's calls must go to the caller's context (about 4 lines, if you
  // have a guard).
  return [job = std::move(job)] { job(); };
#else
  // Inside the lambda, this call would give the worker's context.
  CUcontext context = nullptr;
  HOSTSIDE_CHECK(cuCtxGetCurrent(&context));
  return [context, job = std::move(job)] {
    // The worker's next job may come from other code, so the worker's stack must be restored.
    const ScopedContext scope(context);
    job();
  };
#endif
}
