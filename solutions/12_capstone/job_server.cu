// Step 4: the server of step 3 now also handles a full ring, a shutdown and a kernel that has died.

#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#ifdef STARTER
#include "lessons/11_persistent_kernels/host_wait.hpp"
#endif
#include "lessons/12_capstone/given/future.hpp"
#include "lessons/12_capstone/given/ring.hpp"
#include "lessons/12_capstone/given/worker.cuh"

/// Any number of threads may call submit(), close() and get() at the same time. A thread that waits
/// blocks no other thread.
///
/// Every future gets its job's result. If the kernel dies before it has done the job, the future
/// gets the exception from Worker::check(). A future may be used after the server is destroyed.
class Server {
 public:
  Server(unsigned capacity, cudaStream_t stream) : ring_(capacity), worker_(ring_, stream) {}
  ~Server() { close(); }

  /// Gives the job to the running kernel. If the ring is full, it first waits for a free slot.
  ///
  /// Throws std::logic_error after close() has been called. Throws the exception from
  /// Worker::check() after the server has found that the kernel has died. In both cases, a submit()
  /// that is already waiting for a slot throws too.
  Future submit(const Job& job) {
#ifdef STARTER
    // TODO: start from your submit() of step 3, and make the comment above true (about 10 lines).
    return Promise().get_future([this] { collect(); });
#else
    for (;;) {
      std::unique_lock lock(mutex_);
      if (closed_) throw std::logic_error("the server is closed");
      if (error_) std::rethrow_exception(error_);
      if (ring_.try_push(job)) return waiting_.emplace_back().get_future([this] { collect(); });
      lock.unlock();  // Never wait with the lock: close() and get() need it.
      // Collect here, because there may be no other thread that would free a slot.
      if (!collect()) std::this_thread::yield();
    }
#endif
  }

  /// Refuses new jobs, waits until every accepted job has its result or its error, and ends the
  /// kernel. It never throws. It may be called more than once, and every call waits.
  void close() {
#ifdef STARTER
    // TODO: no accepted job may be lost when the kernel stops (about 8 lines).
#else
    std::unique_lock lock(mutex_);
    closed_ = true;  // First, or other threads could keep the ring full for ever.
    while (!waiting_.empty()) {
      lock.unlock();
      if (!collect()) std::this_thread::yield();
      lock.lock();
    }
    lock.unlock();
#endif
    worker_.stop();
  }

 private:
#ifdef STARTER
  // TODO: start from your collect() of step 3. If the kernel has died, every waiting job must
  // still get its result or an error (about 10 more lines).
  void collect() {}
#else
  /// Sets every promise that can be set now. Returns whether any promise got a result.
  bool collect() {
    // Query only when no result has come, so that a busy server makes no CUDA call.
    if (take_results()) return true;
    try {
      worker_.check();
    } catch (...) {
      take_results();  // The kernel may have finished some jobs since the last pop.
      const std::scoped_lock lock(mutex_);
      error_ = std::current_exception();
      for (Promise& promise : waiting_) promise.set_error(error_);
      waiting_.clear();
    }
    return false;
  }

  bool take_results() {
    const std::scoped_lock lock(mutex_);
    bool any = false;
    for (std::optional<Counts> counts; !waiting_.empty() && (counts = ring_.try_pop());
         any = true) {
      waiting_.front().set_value(*counts);
      waiting_.pop_front();
    }
    return any;
  }
#endif

  std::mutex mutex_;  // Guards all members below, except worker_.
  bool closed_ = false;
#ifdef STARTER
  // As in step 3. You may remove the timer if you do not use it.
  QueryTimer timer_;
#endif
  std::exception_ptr error_;     // Why the kernel died. Null until that is known.
  std::deque<Promise> waiting_;  // One for each job in the ring, oldest first.
  Ring ring_;
  Worker worker_;  // Last, so that the kernel stops before the ring is freed.
};
