// The linker's `--wrap` sends here each call by which the C and C++ libraries order threads.
// Futures, latches and the like are made of these and of atomics.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)

#include <pthread.h>
#include <unistd.h>

#include "common/sim/host_watch/host_access.hpp"

/// Has the layout of std::thread::_State, which is private.
struct ThreadState {
  virtual ~ThreadState() = default;
  virtual void run() = 0;
};

extern "C" int __real_pthread_mutex_unlock(void* object);
extern "C" int __wrap_pthread_mutex_lock(void* object, long second, long third);

namespace {

using hostside::sim::HostAccess;
using hostside::sim::take_turn;
using hostside::sim::thread_watcher;
using hostside::sim::ThreadWatcher;

void acquire(const volatile void* object) {
  hostside::sim::tell_atomic(object, 1, HostAccess::acquire_read);
}
void release(const volatile void* object) {
  hostside::sim::tell_atomic(object, 1, HostAccess::release_write);
}

/// Readers do not order each other, so they release at an address that only writers acquire.
const void* readers_of(const pthread_rwlock_t* lock) { return &lock->__size[1]; }
void acquire_as_writer(const pthread_rwlock_t* lock) {
  acquire(lock);
  acquire(readers_of(lock));
}

void before_wait(void* mutex) {
  take_turn();
  release(mutex);
}

/// Threads that wake together reach the mutex in any order. Each gives it back and waits its turn.
void after_wait(void* mutex) {
  if (thread_watcher() == nullptr) return;
  __real_pthread_mutex_unlock(mutex);
  __wrap_pthread_mutex_lock(mutex, 0, 0);
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
  ThreadWatcher::Thread thread;
};

void* begin_thread(void* made) {
  const ThreadStart start = *static_cast<ThreadStart*>(made);
  delete static_cast<ThreadStart*>(made);
  thread_watcher()->begins_as(start.thread);
  return start.function(start.argument);
}

struct WatchedState final : ThreadState {
  WatchedState(ThreadState* wrapped, ThreadWatcher::Thread number)
      : inner(wrapped), thread(number) {}
  ~WatchedState() override { delete inner; }

  void run() override {
    thread_watcher()->begins_as(thread);
    inner->run();
  }

  ThreadState* inner;
  ThreadWatcher::Thread thread;
};

struct Once {
  pthread_once_t* control;
  void (*function)();
};
thread_local Once next_once;

void run_once() {
  const Once once = next_once;
  // Also after an exception, since the next caller then takes over.
  struct ReleaseAtEnd {
    pthread_once_t* control;
    ~ReleaseAtEnd() { release(control); }
  } const release_at_end{once.control};
  acquire(once.control);
  once.function();
}

struct PausedChecks {
  ThreadWatcher* watcher = thread_watcher();
  PausedChecks() {
    if (watcher != nullptr) watcher->pause_checks(true);
  }
  ~PausedChecks() {
    if (watcher != nullptr) watcher->pause_checks(false);
  }
};

}  // namespace

// A time limit and a clock, where there are any, pass through in the two further registers.
#define WRAP_TAKE(NAME, TYPE, ACQUIRE)                       \
  int __real_##NAME(TYPE* object, long second, long third);  \
  int __wrap_##NAME(TYPE* object, long second, long third) { \
    take_turn();                                             \
    const int result = __real_##NAME(object, second, third); \
    if (result == 0) ACQUIRE(object);                        \
    return result;                                           \
  }

#define WRAP_GIVE(NAME)             \
  int __real_##NAME(void* object);  \
  int __wrap_##NAME(void* object) { \
    release(object);                \
    return __real_##NAME(object);   \
  }

#define WRAP_WAIT(NAME)                                                      \
  int __real_##NAME(void* condition, void* mutex, long third, long fourth);  \
  int __wrap_##NAME(void* condition, void* mutex, long third, long fourth) { \
    before_wait(mutex);                                                      \
    const int result = __real_##NAME(condition, mutex, third, fourth);       \
    after_wait(mutex);                                                       \
    return result;                                                           \
  }

#define WRAP_HIDDEN_ORDER(NAME)                                                      \
  void __real_##NAME(void* first, void* second, void* third);                        \
  void __wrap_##NAME(void* first, void* second, void* third) {                       \
    if (ThreadWatcher* const watcher = thread_watcher()) watcher->on_hidden_order(); \
    __real_##NAME(first, second, third);                                             \
  }

// The last thread to let go of an exception destroys it, by a count that the library keeps.
#define WRAP_EXCEPTION_END(NAME)      \
  void __real_##NAME(void* pointer);  \
  void __wrap_##NAME(void* pointer) { \
    const PausedChecks paused;        \
    __real_##NAME(pointer);           \
  }

extern "C" {

WRAP_TAKE(pthread_mutex_lock, void, acquire)
WRAP_TAKE(pthread_mutex_trylock, void, acquire)
WRAP_TAKE(pthread_mutex_timedlock, void, acquire)
WRAP_TAKE(pthread_mutex_clocklock, void, acquire)
WRAP_GIVE(pthread_mutex_unlock)
WRAP_TAKE(pthread_spin_lock, void, acquire)
WRAP_TAKE(pthread_spin_trylock, void, acquire)
WRAP_GIVE(pthread_spin_unlock)
WRAP_TAKE(sem_wait, void, acquire)
WRAP_TAKE(sem_trywait, void, acquire)
WRAP_TAKE(sem_timedwait, void, acquire)
WRAP_TAKE(sem_clockwait, void, acquire)
WRAP_GIVE(sem_post)

WRAP_TAKE(pthread_rwlock_rdlock, pthread_rwlock_t, acquire)
WRAP_TAKE(pthread_rwlock_tryrdlock, pthread_rwlock_t, acquire)
WRAP_TAKE(pthread_rwlock_timedrdlock, pthread_rwlock_t, acquire)
WRAP_TAKE(pthread_rwlock_clockrdlock, pthread_rwlock_t, acquire)
WRAP_TAKE(pthread_rwlock_wrlock, pthread_rwlock_t, acquire_as_writer)
WRAP_TAKE(pthread_rwlock_trywrlock, pthread_rwlock_t, acquire_as_writer)
WRAP_TAKE(pthread_rwlock_timedwrlock, pthread_rwlock_t, acquire_as_writer)
WRAP_TAKE(pthread_rwlock_clockwrlock, pthread_rwlock_t, acquire_as_writer)

int __real_pthread_rwlock_unlock(pthread_rwlock_t* lock);
int __wrap_pthread_rwlock_unlock(pthread_rwlock_t* lock) {
  release(lock->__data.__cur_writer == gettid() ? lock : readers_of(lock));
  return __real_pthread_rwlock_unlock(lock);
}

WRAP_WAIT(pthread_cond_wait)
WRAP_WAIT(pthread_cond_timedwait)
WRAP_WAIT(pthread_cond_clockwait)

// std::condition_variable::wait. A std::unique_lock begins with its mutex's address.
void __real__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(void*, void** lock);
void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(void* self, void** lock) {
  before_wait(*lock);
  __real__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(self, lock);
  after_wait(*lock);
}

int __real_pthread_barrier_wait(void* barrier);
int __wrap_pthread_barrier_wait(void* barrier) {
  release(barrier);
  const int result = __real_pthread_barrier_wait(barrier);
  acquire(barrier);
  return result;
}

int __real_pthread_once(pthread_once_t* control, void (*function)());
int __wrap_pthread_once(pthread_once_t* control, void (*function)()) {
  take_turn();
  next_once = {control, function};
  const int result = __real_pthread_once(control, run_once);
  acquire(control);
  return result;
}

// The first use of a static variable in a function.
int __real___cxa_guard_acquire(void* guard);
int __wrap___cxa_guard_acquire(void* guard) {
  take_turn();
  const int is_first = __real___cxa_guard_acquire(guard);
  acquire(guard);
  return is_first;
}
WRAP_GIVE(__cxa_guard_release)
WRAP_GIVE(__cxa_guard_abort)

int __real_pthread_create(pthread_t* id, const void* attributes, void* (*function)(void*),
                          void* argument);
int __wrap_pthread_create(pthread_t* id, const void* attributes, void* (*function)(void*),
                          void* argument) {
  ThreadWatcher* const watcher = thread_watcher();
  if (watcher == nullptr) return __real_pthread_create(id, attributes, function, argument);
  const ThreadWatcher::Thread thread = watcher->will_start_thread();
  auto* const start = new ThreadStart{function, argument, thread};
  const int result = __real_pthread_create(id, attributes, begin_thread, start);
  if (result == 0) {
    watcher->has_started(thread, *id);
  } else {
    delete start;
  }
  return result;
}

int __real_pthread_join(pthread_t id, void** value);
int __wrap_pthread_join(pthread_t id, void** value) {
  ThreadWatcher* const watcher = thread_watcher();
  if (watcher == nullptr) return __real_pthread_join(id, value);
  const ThreadWatcher::Thread thread = watcher->thread_with_id(id);
  const int result = __real_pthread_join(id, value);
  if (result == 0) watcher->has_joined(thread);
  return result;
}

// std::thread::_M_start_thread. Its std::unique_ptr arrives as the address of a plain pointer.
#define START_THREAD(PREFIX) \
  PREFIX##_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE
void START_THREAD(__real_)(const pthread_t* self, ThreadState** state, void (*)());
void START_THREAD(__wrap_)(const pthread_t* self, ThreadState** state, void (*unused)()) {
  ThreadWatcher* const watcher = thread_watcher();
  const ThreadWatcher::Thread thread = watcher == nullptr ? 0 : watcher->will_start_thread();
  if (watcher != nullptr) *state = new WatchedState(*state, thread);
  START_THREAD(__real_)(self, state, unused);
  if (watcher != nullptr) watcher->has_started(thread, *self);
}

// std::thread::join. A std::thread holds only its id.
void __real__ZNSt6thread4joinEv(const pthread_t* self);
void __wrap__ZNSt6thread4joinEv(const pthread_t* self) {
  ThreadWatcher* const watcher = thread_watcher();
  const ThreadWatcher::Thread thread = watcher == nullptr ? 0 : watcher->thread_with_id(*self);
  __real__ZNSt6thread4joinEv(self);
  if (watcher != nullptr) watcher->has_joined(thread);
}

int __real_pthread_detach(pthread_t id);
int __wrap_pthread_detach(pthread_t id) {
  if (ThreadWatcher* const watcher = thread_watcher()) watcher->will_detach(id);
  return __real_pthread_detach(id);
}

// std::thread::detach.
void __real__ZNSt6thread6detachEv(const pthread_t* self);
void __wrap__ZNSt6thread6detachEv(const pthread_t* self) {
  if (ThreadWatcher* const watcher = thread_watcher()) watcher->will_detach(*self);
  __real__ZNSt6thread6detachEv(self);
}

// std::notify_all_at_thread_exit, a promise's set_value_at_thread_exit, and std::atomic_load and
// its partners for a std::shared_ptr.
WRAP_HIDDEN_ORDER(_ZSt25notify_all_at_thread_exitRSt18condition_variableSt11unique_lockISt5mutexE)
WRAP_HIDDEN_ORDER(_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv)
WRAP_HIDDEN_ORDER(_ZNSt10_Sp_lockerD1Ev)

WRAP_EXCEPTION_END(__cxa_end_catch)
WRAP_EXCEPTION_END(_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv)
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
