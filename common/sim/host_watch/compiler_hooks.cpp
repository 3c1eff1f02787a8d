// The functions that `-fsanitize=thread` calls. The compiler fixes their names and signatures.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)

#include <cstddef>
#include <cstdint>

#include "common/sim/host_watch/notify.hpp"

using hostside::sim::atomic_read;
using hostside::sim::atomic_write;
using hostside::sim::HostAccess;
using hostside::sim::notify;
using hostside::sim::take_turn;
using hostside::sim::tell_atomic;

#define ACCESS_HOOKS(BYTES)                                                                    \
  void __tsan_read##BYTES(void* at) { notify(at, BYTES, HostAccess::read); }                   \
  void __tsan_write##BYTES(void* at) { notify(at, BYTES, HostAccess::write); }                 \
  void __tsan_volatile_read##BYTES(void* at) { notify(at, BYTES, HostAccess::volatile_read); } \
  void __tsan_volatile_write##BYTES(void* at) { notify(at, BYTES, HostAccess::volatile_write); }

// An atomic's hook must also carry it out. The strongest order is right for every weaker one.
#define BEFORE_WRITE(T, ORDER)                \
  take_turn();                                \
  notify(at, sizeof(T), atomic_write(ORDER)); \
  tell_atomic(at, sizeof(T), atomic_write(ORDER))
#define AFTER_READ(T, ORDER)                      \
  tell_atomic(at, sizeof(T), atomic_read(ORDER)); \
  notify(at, sizeof(T), atomic_read(ORDER))

#define UPDATE_HOOK(BITS, T, NAME, BUILTIN)                            \
  T __tsan_atomic##BITS##_##NAME(volatile T* at, T value, int order) { \
    BEFORE_WRITE(T, order);                                            \
    const T old = BUILTIN(at, value, __ATOMIC_SEQ_CST);                \
    AFTER_READ(T, order);                                              \
    return old;                                                        \
  }

#define COMPARE_HOOK(BITS, T, NAME)                                                                \
  bool __tsan_atomic##BITS##_##NAME(volatile T* at, T* expected, T value, int order,               \
                                    int order_on_failure) {                                        \
    notify(at, sizeof(T), HostAccess::will_swap);                                                  \
    BEFORE_WRITE(T, order);                                                                        \
    const bool swapped = __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, \
                                                     __ATOMIC_SEQ_CST);                            \
    AFTER_READ(T, swapped ? order : order_on_failure);                                             \
    return swapped;                                                                                \
  }

#define ATOMIC_HOOKS(BITS, T)                                            \
  T __tsan_atomic##BITS##_load(const volatile T* at, int order) {        \
    take_turn();                                                         \
    const T value = __atomic_load_n(at, __ATOMIC_SEQ_CST);               \
    AFTER_READ(T, order);                                                \
    return value;                                                        \
  }                                                                      \
  void __tsan_atomic##BITS##_store(volatile T* at, T value, int order) { \
    BEFORE_WRITE(T, order);                                              \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                       \
  }                                                                      \
  UPDATE_HOOK(BITS, T, exchange, __atomic_exchange_n)                    \
  UPDATE_HOOK(BITS, T, fetch_add, __atomic_fetch_add)                    \
  UPDATE_HOOK(BITS, T, fetch_sub, __atomic_fetch_sub)                    \
  UPDATE_HOOK(BITS, T, fetch_and, __atomic_fetch_and)                    \
  UPDATE_HOOK(BITS, T, fetch_or, __atomic_fetch_or)                      \
  UPDATE_HOOK(BITS, T, fetch_xor, __atomic_fetch_xor)                    \
  UPDATE_HOOK(BITS, T, fetch_nand, __atomic_fetch_nand)                  \
  COMPARE_HOOK(BITS, T, compare_exchange_strong)                         \
  COMPARE_HOOK(BITS, T, compare_exchange_weak)

extern "C" {

void __tsan_init() {
  if (hostside_host_is_watched != nullptr) hostside_host_is_watched();
}

// Only an answer that is compiled for a timeline calls these two.
void __tsan_func_entry(void*) {
  if (hostside_on_function != nullptr) hostside_on_function(1);
}
void __tsan_func_exit() {
  if (hostside_on_function != nullptr) hostside_on_function(-1);
}

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
void __tsan_read_range(void* at, std::size_t size) { notify(at, size, HostAccess::read); }
void __tsan_write_range(void* at, std::size_t size) { notify(at, size, HostAccess::write); }
// A destructor first stores the table of its own class, which mostly changes nothing.
void __tsan_vptr_update(void** at, void* table) {
  if (*at != table) notify(at, sizeof table, HostAccess::write);
}

ATOMIC_HOOKS(8, std::uint8_t)
ATOMIC_HOOKS(16, std::uint16_t)
ATOMIC_HOOKS(32, std::uint32_t)
ATOMIC_HOOKS(64, std::uint64_t)
void __tsan_atomic_thread_fence(int order) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (auto* const watcher = hostside::sim::thread_watcher()) watcher->on_fence(order);
}
void __tsan_atomic_signal_fence(int) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
