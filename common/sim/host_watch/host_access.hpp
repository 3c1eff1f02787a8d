#pragma once

/// @file
/// How a program's own loads and stores, and the order among its threads, reach the simulator.
///
/// Answers are compiled with `-fsanitize=thread`, which makes the compiler call a function before
/// each access. They are linked with this folder's functions and not with ThreadSanitizer's, so the
/// simulator learns the very line that touched a pinned buffer too early. On a real driver the
/// entry points below are absent and the hooks do nothing.

#include <pthread.h>

#include <cstddef>
#include <cstdint>

namespace hostside::sim {

enum class HostAccess : std::uint8_t {
  read,
  write,
  volatile_read,
  volatile_write,
  relaxed_read,
  relaxed_write,
  acquire_read,
  release_write,
  free,
  will_swap,  ///< Comes just before the write and the read of a compare-and-swap.
};

constexpr bool is_write(HostAccess access) {
  using enum HostAccess;
  return access == write || access == volatile_write || access == relaxed_write ||
         access == release_write;
}

/// Volatile or atomic, so it may be raising a flag, or waiting for one.
constexpr bool is_for_flag(HostAccess access) {
  return access >= HostAccess::volatile_read && access <= HostAccess::release_write;
}

constexpr bool is_atomic(HostAccess access) {
  return access >= HostAccess::relaxed_read && access <= HostAccess::release_write;
}

/// @name From one of the compiler's `__ATOMIC_` orders.
/// @{
constexpr bool acquires(int order) {
  return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}
constexpr bool releases(int order) { return order >= __ATOMIC_RELEASE; }
constexpr HostAccess atomic_read(int order) {
  return acquires(order) ? HostAccess::acquire_read : HostAccess::relaxed_read;
}
constexpr HostAccess atomic_write(int order) {
  return releases(order) ? HostAccess::release_write : HostAccess::relaxed_write;
}
/// @}

/// Is told what orders the program's threads. Each function speaks of the calling thread.
class ThreadWatcher {
 public:
  using Thread = std::uint32_t;

  /// Comes before a lock or an atomic. Other threads may run first.
  virtual void take_turn() = 0;
  /// A lock counts as an atomic: taking it is an acquire_read, giving it back a release_write.
  /// Tell of a write before it happens, and of a read afterwards.
  virtual void on_atomic(const volatile void* object, std::size_t size, HostAccess access) = 0;
  virtual void on_fence(int order) = 0;

  virtual Thread will_start_thread() = 0;
  virtual void has_started(Thread thread, pthread_t id) = 0;
  virtual void begins_as(Thread thread) = 0;
  /// Ask before the join, since the id may be another thread's right after it.
  virtual Thread thread_with_id(pthread_t id) = 0;
  virtual void has_joined(Thread thread) = 0;
  virtual void will_detach(pthread_t id) = 0;

  /// The threads order themselves in a way that cannot be followed.
  virtual void on_hidden_order() = 0;
  /// Accesses go unchecked between a call with `true` and one with `false`.
  virtual void pause_checks(bool pause) = 0;
  virtual void on_heap_free(void* block) = 0;

 protected:
  ~ThreadWatcher() = default;
};

}  // namespace hostside::sim

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void hostside_host_is_watched();
[[gnu::weak, gnu::visibility("default")]] bool hostside_wants_host_access(const void* address,
                                                                          std::size_t size);
[[gnu::weak, gnu::visibility("default")]] void hostside_on_host_access(
    const void* address, std::size_t size, hostside::sim::HostAccess access,
    const std::uintptr_t* stack, std::size_t depth);
/// `step` is 1 when a function starts, and -1 when it ends.
[[gnu::weak, gnu::visibility("default")]] void hostside_on_function(int step);
[[gnu::weak, gnu::visibility("default")]] hostside::sim::ThreadWatcher* hostside_thread_watcher();
}

namespace hostside::sim {

/// Null on a real driver.
[[gnu::always_inline]] inline ThreadWatcher* thread_watcher() {
  return hostside_thread_watcher == nullptr ? nullptr : hostside_thread_watcher();
}

[[gnu::always_inline]] inline void take_turn() {
  if (ThreadWatcher* const watcher = thread_watcher()) watcher->take_turn();
}

[[gnu::always_inline]] inline void tell_atomic(const volatile void* object, std::size_t size,
                                               HostAccess access) {
  if (ThreadWatcher* const watcher = thread_watcher()) watcher->on_atomic(object, size, access);
}

}  // namespace hostside::sim
