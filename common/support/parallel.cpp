#include "common/support/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace hostside {
namespace {

/// Slots go out in the order that they were asked for, so the first results come first.
struct SlotQueue {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t asked = 0;
  std::size_t returned = 0;
} slot_queue;

}  // namespace

unsigned core_count() {
  // The affinity mask, unlike the machine's core count, respects taskset and batch schedulers.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

CoreSlot::CoreSlot() {
  std::unique_lock lock(slot_queue.mutex);
  const std::size_t ticket = slot_queue.asked++;
  slot_queue.changed.wait(lock, [&] { return ticket < slot_queue.returned + core_count(); });
}

CoreSlot::~CoreSlot() {
  const std::scoped_lock lock(slot_queue.mutex);
  ++slot_queue.returned;
  slot_queue.changed.notify_all();
}

std::shared_future<void> start_in_background(std::function<void()> work) {
  return std::async(std::launch::async, std::move(work));
}

void run_in_parallel(std::size_t count, unsigned threads, const IndexedJob& work,
                     const IndexedJob& done) {
  std::mutex mutex;
  std::vector<bool> finished(count);
  std::size_t started = 0;
  std::size_t announced = 0;
  std::exception_ptr failure;

  const auto worker = [&] {
    try {
      std::unique_lock lock(mutex);
      while (started < count && !failure) {
        const std::size_t index = started++;
        lock.unlock();
        work(index);
        lock.lock();
        finished[index] = true;
        while (done && !failure && announced < count && finished[announced]) done(announced++);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    std::vector<std::shared_future<void>> others;
    while (others.size() + 1 < std::min<std::size_t>(threads, count)) {
      others.push_back(start_in_background(worker));
    }
    worker();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hostside
