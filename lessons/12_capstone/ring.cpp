// Step 1: the host's side of a ring of jobs in mapped memory.

#include <atomic>
#include <optional>
#include <stdexcept>

#include "common/cuda/pinned_buffer.hpp"
#include "lessons/12_capstone/given/job.hpp"

/// Jobs get the tickets 1, 2, 3 and so on, and ticket t uses slot t % capacity(). A running kernel
/// does the job as soon as the slot's `posted` is t. It then writes `counts` and sets `done` to t.
/// The kernel may finish jobs in any order.
///
/// Only one host thread at a time may use a Ring. No call ever waits.
class Ring {
 public:
  explicit Ring(unsigned capacity) : slots_(capacity) {
    if (capacity == 0) throw std::invalid_argument("a ring needs at least one slot");
    for (Slot& slot : slots_) slot = {};
  }

  /// Posts the job and returns true. If capacity() jobs have been pushed and not yet popped, it
  /// returns false and changes nothing.
  [[nodiscard]] bool try_push(const Job& job) {
    // TODO: about 7 lines.
    return false;
  }

  /// If the ring has a job and the oldest job is done, returns that job's result and frees its
  /// slot. Otherwise, returns nothing.
  [[nodiscard]] std::optional<Counts> try_pop() {
    // TODO: about 6 lines.
    return std::nullopt;
  }

  /// For the kernel.
  [[nodiscard]] Slot* slots() { return slots_.device_data(); }
  [[nodiscard]] unsigned capacity() const { return static_cast<unsigned>(slots_.size()); }

 private:
  hostside::PinnedBuffer<Slot> slots_;
  Ticket pushed_ = 0;  // The newest ticket that was pushed.
  Ticket popped_ = 0;  // The newest ticket whose result was popped.
};
