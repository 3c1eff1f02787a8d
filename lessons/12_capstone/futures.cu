// Step 3: many threads submit jobs, and each thread gets a future for its own job.

#include <deque>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "lessons/11_persistent_kernels/host_wait.hpp"
#include "lessons/12_capstone/given/future.hpp"
#include "lessons/12_capstone/given/ring.hpp"
#include "lessons/12_capstone/given/worker.cuh"

/// Any number of threads may call submit() at the same time. They may also call get() on the
/// futures at the same time, and in any order. A thread that waits in get() blocks no other thread.
///
/// In this step, the kernel never fails, and the server exists until every get() has returned.
class Server {
 public:
  Server(unsigned capacity, cudaStream_t stream) : ring_(capacity), worker_(ring_, stream) {}

  /// Gives the job to the running kernel, and returns without waiting for the result.
  ///
  /// Throws std::length_error if the ring is full and its oldest job is not done. A finished job's
  /// slot can be used again, even if nobody has called get() on that job's future.
  Future submit(const Job& job) {
    // TODO: the future that this returns must get this job's result (about 5 lines).
    return Promise().get_future([this] { collect(); });
  }

 private:
  /// Gives finished results to their promises, and returns without waiting for more.
  ///
  /// Advice: take every result that can be popped. While jobs wait and no result comes, call
  /// worker_.check() whenever timer_ is due. A wait with no CUDA query gets a warning.
  void collect() {
    // TODO: about 7 lines.
  }

  std::mutex mutex_;             // Guards the next three members.
  std::deque<Promise> waiting_;  // One for each job in the ring, oldest first.
  QueryTimer timer_;
  Ring ring_;
  Worker worker_;  // Last, so that the kernel stops before the ring is freed.
};
