// Make this queue safe for two threads. A worker puts the results of its kernels into the queue,
// and a display thread takes them out. So far, the queue works only on one thread.

#include <array>
#include <atomic>
#include <cstddef>
#include <optional>

/// A queue that holds up to 4 items. Items come out in the order in which they went in.
///
/// One thread, the producer, calls `try_push`. One other thread, the consumer, calls `try_pop`. The
/// two calls may run at the same time. Copying an item can take a long time. While one thread
/// copies an item, the other thread must still be able to use the rest of the queue.
template <typename Item>
class ResultQueue {
 public:
#ifdef STARTER
  // TODO: both functions must be free of data races (about 10 lines in the class).

#endif
  /// Adds a copy of `item` and returns true. Returns false if the queue is full.
  bool try_push(const Item& item) {
#ifdef STARTER
    if (pushed_ - popped_ == capacity) return false;
    slots_[pushed_++ % capacity] = item;
#else
    // Only this thread changes pushed_, so its own load needs no order.
    const std::size_t pushed = pushed_.load(std::memory_order_relaxed);
    // Acquire: the consumer's read of the old item happens before the write below.
    if (pushed - popped_.load(std::memory_order_acquire) == capacity) return false;
    slots_[pushed % capacity] = item;
    pushed_.store(pushed + 1, std::memory_order_release);
#endif
    return true;
  }

  /// Removes the oldest item and returns it. Returns nothing if the queue is empty.
  std::optional<Item> try_pop() {
#ifdef STARTER
    if (popped_ == pushed_) return std::nullopt;
    return slots_[popped_++ % capacity];
#else
    const std::size_t popped = popped_.load(std::memory_order_relaxed);
    // Acquire: the producer's write of the item happens before the read below.
    if (popped == pushed_.load(std::memory_order_acquire)) return std::nullopt;
    std::optional<Item> item = slots_[popped % capacity];
    popped_.store(popped + 1, std::memory_order_release);
    return item;
#endif
  }

 private:
  static constexpr std::size_t capacity = 4;

  std::array<Item, capacity> slots_{};
#ifdef STARTER
  std::size_t pushed_ = 0;  // How many items have been added so far.
  std::size_t popped_ = 0;  // How many items have been removed so far.
#else
  std::atomic<std::size_t> pushed_{0};  // How many items have been added so far.
  std::atomic<std::size_t> popped_{0};  // How many items have been removed so far.
#endif
};
