#pragma once

#include <cstddef>
#include <functional>
#include <future>

namespace hostside {

unsigned core_count();

/// Hold one while a compiler or a test runs. There are as many as cores, however many threads ask.
class CoreSlot {
 public:
  CoreSlot();
  CoreSlot(const CoreSlot&) = delete;
  CoreSlot& operator=(const CoreSlot&) = delete;
  ~CoreSlot();
};

/// Starts `work` on a thread of its own. The last copy of the future waits for it to end.
/// Prefer it to std::async, which is slow to compile for each new type of function.
std::shared_future<void> start_in_background(std::function<void()> work);

using IndexedJob = std::function<void(std::size_t)>;

/// Calls `work(i)` for each i below `count` on up to `threads` threads, and then `done(i)`, one at
/// a time and in order. The first exception stops further work and is rethrown.
void run_in_parallel(std::size_t count, unsigned threads, const IndexedJob& work,
                     const IndexedJob& done = {});

}  // namespace hostside
