// A server starts its GPU only when the first request needs it. This class was written for one
// thread, but requests now arrive on many threads. Make the class correct for many threads.

#include <cuda.h>

#include <functional>
#include <mutex>

#include "common/cuda/check.hpp"
#include "common/cuda/scoped_context.hpp"

/// Runs jobs in a device's primary context. It does not retain the context until the first job. It
/// keeps the context active from then on. Its destructor releases every reference that it took.
///
/// The caller has called cuInit, and destroys the LazyDevice only after every job has ended.
class LazyDevice {
 public:
  explicit LazyDevice(CUdevice device) : device_(device) {}
  LazyDevice(const LazyDevice&) = delete;
  LazyDevice& operator=(const LazyDevice&) = delete;

  ~LazyDevice() {
    if (context_ != nullptr) HOSTSIDE_WARN(cuDevicePrimaryCtxRelease(device_));
  }

  /// Runs `job` on the calling thread with the primary context current. Afterwards the thread's
  /// stack is as it was before, even if the job throws.
  ///
  /// Any number of threads may call this at once, even before the first job has run. One job must
  /// not wait for another job. If a CUDA call fails, this throws hostside::CudaError, and the next
  /// call tries again.
  void run(const std::function<void()>& job) {
#ifdef STARTER
    // TODO: every job must run in the primary context, on whichever thread (about 2 lines).
    // TODO: this must be correct when two threads make the first call at once (about 4 lines).
    if (context_ == nullptr) {
      HOSTSIDE_CHECK(cuDevicePrimaryCtxRetain(&context_, device_));
      HOSTSIDE_CHECK(cuCtxSetCurrent(context_));
    }
#else
    // A reference counts for the whole process, but each thread has its own current context.
    const hostside::ScopedContext scope(retained_context());
#endif
    job();
  }

 private:
#ifndef STARTER
  CUcontext retained_context() {
    // The driver's count is thread-safe, but testing and then setting context_ is not. The lock
    // ends with this function, so no job runs while it is locked.
    const std::scoped_lock lock(mutex_);
    if (context_ == nullptr) {
      // The handle is stored only on success, so that the next call tries again after a failure.
      CUcontext context = nullptr;
      HOSTSIDE_CHECK(cuDevicePrimaryCtxRetain(&context, device_));
      context_ = context;
    }
    return context_;
  }

  std::mutex mutex_;
#endif
  CUdevice device_;
  CUcontext context_ = nullptr;
};
