// Each argument orders two host threads in one way, or fails to. check_findings.sh has what must
// then be said.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <string>
#include <thread>

#include "sample.hpp"

__global__ void store(int* target, int value) { *target = value; }

namespace {

int shared_value = 0;

void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }

/// One thread writes and then tells. This one waits and then reads.
template <typename Tell, typename Wait>
void hand_over(const Tell& tell, const Wait& wait) {
  const std::jthread writer([&] {
    shared_value = 7;
    tell();
  });
  wait();
  std::printf("value %d\n", shared_value);
}

template <typename Action>
void on_two_threads(const Action& action) {
  const std::jthread one(action);
  const std::jthread other(action);
}

void hand_over_by_atomic(std::memory_order store, std::memory_order load, bool fences) {
  std::atomic<bool> ready{false};
  hand_over(
      [&] {
        if (fences) std::atomic_thread_fence(std::memory_order_release);
        ready.store(true, store);
      },
      [&] {
        while (!ready.load(load)) std::this_thread::yield();
        if (fences) std::atomic_thread_fence(std::memory_order_acquire);
      });
}

void order_in_every_right_way() {
  hand_over_by_atomic(std::memory_order_release, std::memory_order_acquire, false);
  hand_over_by_atomic(std::memory_order_relaxed, std::memory_order_relaxed, true);
  std::promise<void> promise;
  hand_over([&] { promise.set_value(); },
            [future = promise.get_future().share()] { future.get(); });
  std::latch latch(1);
  hand_over([&] { latch.count_down(); }, [&] { latch.wait(); });
  std::binary_semaphore semaphore(0);
  hand_over([&] { semaphore.release(); }, [&] { semaphore.acquire(); });

  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  hand_over(
      [&] {
        const std::scoped_lock lock(mutex);
        ready = true;
        changed.notify_one();
      },
      [&] {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return ready; });
      });

  std::once_flag once;
  std::shared_mutex readers_and_writer;
  int counted = 0;
  on_two_threads([&, owned = std::make_shared<std::string>(100, 'x')] {
    std::call_once(once, [] { shared_value = 1; });
    static const int first = shared_value + static_cast<int>(owned->size());
    const std::scoped_lock lock(readers_and_writer);
    counted += first;
  });
  std::printf("counted %d\n", counted);
}

/// Memory that one thread is done with goes to the next, and so do the ended threads' stacks.
void reuse_memory() {
  on_two_threads([] {
    for (int round = 0; round < 50; ++round) {
      std::async(std::launch::async, [] { return std::string(2000, 'x'); }).get();
    }
  });
}

void launch_from_two_threads(int* values) {
  std::atomic<int> next{0};
  on_two_threads([&] {
    store<<<1, 1, 0, cudaStreamPerThread>>>(values + next.fetch_add(1, std::memory_order_relaxed),
                                            1);
    CHECK(cudaStreamSynchronize(cudaStreamPerThread));
  });
}

void read_after_anothers_wait(int* values, bool waits_first) {
  int* pinned = nullptr;
  CHECK(cudaMallocHost(&pinned, sizeof(int)));
  std::latch queued(1);
  std::jthread reader([&] {
    queued.wait();
    pause_briefly();
    std::printf("read %d\n", *pinned);
  });
  store<<<1, 1>>>(values, 5);
  CHECK(cudaMemcpyAsync(pinned, values, sizeof(int), cudaMemcpyDeviceToHost));
  if (waits_first) CHECK(cudaDeviceSynchronize());
  queued.count_down();
  CHECK(cudaDeviceSynchronize());
  reader.join();
  CHECK(cudaFreeHost(pinned));
}

void wait_beside_a_record() {
  cudaEvent_t event = nullptr;
  CHECK(cudaEventCreate(&event));
  CHECK(cudaEventRecord(event));
  {
    const std::jthread recorder([&] { CHECK(cudaEventRecord(event, cudaStreamPerThread)); });
    CHECK(cudaStreamWaitEvent(cudaStreamPerThread, event));
  }
  CHECK(cudaEventDestroy(event));
}

/// Each thread records the event and waits for it, or one records while the other waits.
void synchronise_beside_a_record(bool each_records) {
  cudaEvent_t event = nullptr;
  CHECK(cudaEventCreate(&event));
  {
    const std::jthread other([&] {
      CHECK(cudaEventRecord(event));
      if (each_records) CHECK(cudaEventSynchronize(event));
    });
    if (each_records) CHECK(cudaEventRecord(event));
    CHECK(cudaEventSynchronize(event));
  }
  CHECK(cudaEventDestroy(event));
}

/// Prints the order in which three threads got a lock, and passed a CUDA call.
void print_interleaving() {
  std::mutex mutex;
  std::string order;
  const auto take_turns = [&](char name) {
    for (int i = 0; i < 8; ++i) {
      CHECK(cudaStreamSynchronize(cudaStreamPerThread));
      const std::scoped_lock lock(mutex);
      order += name;
    }
  };
  {
    const std::jthread a(take_turns, 'a');
    const std::jthread b(take_turns, 'b');
    take_turns('c');
  }
  std::printf("order %s\n", order.c_str());
}

/// The check and the action each hold the lock, so this is no data race.
void check_then_act() {
  std::mutex mutex;
  int made = 0;
  const auto is_made = [&] {
    const std::scoped_lock lock(mutex);
    return made > 0;
  };
  on_two_threads([&] {
    if (is_made()) return;
    const std::scoped_lock lock(mutex);
    ++made;
  });
  std::printf("made %d\n", made);
}

void race(const std::string& what) {
  if (what == "sleep") hand_over([] {}, pause_briefly);
  if (what == "relaxed")
    hand_over_by_atomic(std::memory_order_relaxed, std::memory_order_acquire, false);
  if (what == "volatile") {
    volatile bool ready = false;
    hand_over([&] { ready = true; },
              [&] {
                while (!ready) std::this_thread::yield();
              });
  }
  if (what == "shared-lock") {
    std::shared_mutex mutex;
    on_two_threads([&] {
      const std::shared_lock lock(mutex);
      ++shared_value;
    });
  }
  if (what == "host-function") {
    CHECK(cudaLaunchHostFunc(nullptr, [](void*) { shared_value = 1; }, nullptr));
    std::printf("value %d\n", shared_value);
  }
}

void hand_over_unfinished_work(int* values, bool with_mutex) {
  std::binary_semaphore is_queued(0);
  std::mutex mutex;
  bool may_go_on = false;
  const std::jthread first([&] {
    store<<<1, 1, 0, cudaStreamPerThread>>>(values, 1);
    if (with_mutex) {
      const std::scoped_lock lock(mutex);
      may_go_on = true;
    } else {
      is_queued.release();
    }
  });
  if (!with_mutex) is_queued.acquire();
  for (bool waits = with_mutex; waits;) {
    const std::scoped_lock lock(mutex);
    waits = !may_go_on;
  }
  store<<<1, 1, 0, cudaStreamPerThread>>>(values, 2);
}

}  // namespace

int main(int, char** arguments) {
  const std::string what = arguments[1];
  const OnDevice<int> values(2);
  race(what);
  if (what == "right-ways") order_in_every_right_way();
  if (what == "reuse") reuse_memory();
  if (what == "launches") launch_from_two_threads(values);
  if (what == "own-wait") read_after_anothers_wait(values, true);
  if (what == "borrowed-wait") read_after_anothers_wait(values, false);
  if (what == "event") wait_beside_a_record();
  if (what == "host-event") synchronise_beside_a_record(false);
  if (what == "shared-event") synchronise_beside_a_record(true);
  if (what == "two-streams")
    on_two_threads([&] { store<<<1, 1, 0, cudaStreamPerThread>>>(values, 1); });
  if (what.starts_with("hand-over")) hand_over_unfinished_work(values, what.ends_with("mutex"));
  if (what == "interleave") {
    print_interleaving();
    check_then_act();
  }
  if (what == "calls") on_two_threads([&] { CHECK(cudaMemsetAsync(values, 0, sizeof(int))); });
  if (what == "uploads") {
    on_two_threads([&] {
      const int zero = 0;
      CHECK(cudaMemcpy(values, &zero, sizeof zero, cudaMemcpyHostToDevice));
    });
  }
  if (what == "detached") {
    static std::atomic<bool> has_called{false};
    std::thread([] {
      CHECK(cudaFree(nullptr));
      has_called = true;
    }).detach();
    while (!has_called) std::this_thread::yield();
  }
  CHECK(cudaDeviceSynchronize());
}
