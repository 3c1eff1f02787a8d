// Write a fork and a join. The branches do not depend on each other, so they must be able to
// overlap. This must be true in ordinary streams, and also in a graph that is captured from them.
//
//                   +--> branch 0 --+
//     earlier work -+--> branch 1 --+--> later work
//                   +--> branch 2 --+

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/event.hpp"
#include "common/cuda/stream.hpp"

/// Queues work in the stream that it is given, and does not throw.
using Branch = std::function<void(cudaStream_t stream)>;

class Fork {
 public:
  /// You may assume that the Fork outlives every capture in which it is used.
  explicit Fork(std::size_t most_branches) : sides_(most_branches) {}

  /// Calls each branch once. The branches' work runs after all the work that is in `stream` now,
  /// and before all the work that is queued there later. No branch waits for another branch. The
  /// host does not wait at all.
  ///
  /// If `stream` is under capture, the branches become part of its graph. This function may be
  /// called any number of times. Each call has at most `most_branches` branches.
  void queue(cudaStream_t stream, const std::vector<Branch>& branches) {
    // TODO: the branches must be able to overlap each other (about 7 lines).
    for (const Branch& branch : branches) branch(stream);
  }

 private:
  std::vector<hostside::Stream> sides_;
};
