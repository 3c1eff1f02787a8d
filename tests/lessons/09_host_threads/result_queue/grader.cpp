#include <atomic>
#include <deque>
#include <thread>
#include <utility>
#include <vector>

#include "tests/lessons/09_host_threads/result_queue/adapter.hpp"
#include "tests/lessons/09_host_threads/stepped_worker.hpp"

namespace hostside::grading::result_queue_grader {
namespace {

using exercises::result_queue::Action;
using exercises::result_queue::Calls;

constexpr std::size_t capacity = 4;

class Queue {
 public:
  explicit Queue(const Calls& calls) : calls_(calls), queue_(calls.make()) {}

  bool push(int number, const Action* before_copy = nullptr) {
    return calls_.push(queue_, number, before_copy);
  }
  std::optional<int> pop() { return calls_.pop(queue_); }

  /// Stops after more items than a queue can hold, in case it never says that it is empty.
  void pop_all(std::vector<int>& into) {
    for (std::size_t i = 0; i <= capacity; ++i) {
      const std::optional<int> number = pop();
      if (!number) return;
      into.push_back(*number);
    }
  }

 private:
  const Calls& calls_;
  void* queue_;
};

/// A positive step pushes that number, and any other step pops. Gives what each step returned.
std::vector<int> results_of(const Calls& calls, const std::vector<int>& steps) {
  Queue queue(calls);
  std::vector<int> results;
  results.reserve(steps.size());
  for (const int step : steps) {
    results.push_back(step > 0 ? static_cast<int>(queue.push(step)) : queue.pop().value_or(-1));
  }
  return results;
}

std::vector<int> expected_results_of(const std::vector<int>& steps) {
  std::deque<int> items;
  std::vector<int> results;
  for (const int step : steps) {
    if (step > 0) {
      results.push_back(static_cast<int>(items.size() < capacity));
      if (items.size() < capacity) items.push_back(step);
    } else {
      results.push_back(items.empty() ? -1 : items.front());
      if (!items.empty()) items.pop_front();
    }
  }
  return results;
}

/// Stops this thread in each copy that `call` makes, and runs `meanwhile` on a second thread.
class SlowCopies {
 public:
  [[nodiscard]] const Action* before_copy() const { return &before_copy_; }

  void run(const Action& call, Action meanwhile, const char* at) {
    meanwhile_ = std::move(meanwhile);
    call();
    expect_no_error(other_.finish(), at);
    expect(!other_waited_,
           {.rule = "waited-for-a-copy",
            .message = fmt::format("while {} copied an item, the other thread had to wait", at),
            .why = "The two threads use different slots, so neither needs a lock while it copies.",
            .at = at});
    meanwhile_ = nullptr;
  }

 private:
  void let_the_other_thread_run() {
    if (std::this_thread::get_id() != own_thread_ || !meanwhile_ || other_waited_) return;
    other_.run_to_stop(meanwhile_);
    other_waited_ = other_.busy();
  }

  std::thread::id own_thread_ = std::this_thread::get_id();
  Action before_copy_ = [this] { let_the_other_thread_run(); };
  Action meanwhile_;
  bool other_waited_ = false;
  SteppedWorker other_{{}};
};

Mistake refused_during_a_copy(const char* message, const char* at) {
  return {.rule = "waited-for-a-copy",
          .message = message,
          .why = "While one thread copies an item, the other slots must stay available.",
          .at = at};
}

}  // namespace

GRADE(result_queue, "is a queue of 4 items on one thread", "acquire-and-release") {
  std::vector<int> steps{0, 1, 2, 3, 4, 5, 0, 0, 0, 0, 0};
  for (const int step : random_values(100, -999, 999)) steps.push_back(step);
  expect_like_reference(results_of(answer(), steps), results_of(reference(), steps),
                        expected_results_of(steps),
                        {.rule = "wrong-result",
                         .message = "in a series of pushes and pops, a call gave the wrong result",
                         .at = "ResultQueue"});
}

GRADE(result_queue, "lets the consumer take only complete items while the producer copies",
      "acquire-and-release", "[sim]") {
  use_primary_context();
  Queue queue(answer());
  SlowCopies slow;
  std::vector<int> received;
  queue.push(1);
  slow.run([&] { queue.push(2, slow.before_copy()); }, [&] { queue.pop_all(received); },
           "try_push");
  expect(!received.empty(),
         refused_during_a_copy(
             "while try_push copied an item, try_pop did not return an older item", "try_pop"));
  queue.pop_all(received);
  expect_values(received, {1, 2},
                {.rule = "announced-too-early",
                 .message = "try_pop ran while try_push copied an item, and got the wrong items",
                 .why = "A release covers only the accesses that come before it.",
                 .at = "try_push"});
}

GRADE(result_queue, "lets the producer fill only free slots while the consumer copies",
      "acquire-and-release", "[sim]") {
  use_primary_context();
  Queue queue(answer());
  SlowCopies slow;
  std::vector<int> sent{1, 2};
  std::vector<int> received;
  queue.push(1, slow.before_copy());
  queue.push(2);
  const auto fill = [&] {
    while (sent.size() < 2 * capacity && queue.push(sent.back() + 1)) {
      sent.push_back(sent.back() + 1);
    }
  };
  slow.run([&] { received.push_back(queue.pop().value_or(-1)); }, fill, "try_pop");
  expect(sent.size() >= capacity,
         refused_during_a_copy("while try_pop copied an item, try_push did not use the free slots",
                               "try_push"));
  queue.pop_all(received);
  expect_values(received, sent,
                {.rule = "announced-too-early",
                 .message = "try_push ran while try_pop copied an item, and overwrote that item",
                 .why = "A release covers only the accesses that come before it. That includes "
                        "reads.",
                 .at = "try_pop"});
}

GRADE(result_queue, "passes items from one thread to another", "acquire-and-release") {
  use_primary_context();
  Queue queue(answer());
  const std::vector<int> sent = random_values(40, 1, 1'000'000);
  std::vector<int> received;
  // Relaxed, so that only the queue orders the two threads.
  std::atomic<bool> all_sent{false};
  std::thread producer([&] {
    for (const int number : sent) {
      while (!queue.push(number)) std::this_thread::yield();
    }
    all_sent.store(true, std::memory_order_relaxed);
  });
  while (!all_sent.load(std::memory_order_relaxed)) {
    queue.pop_all(received);
    std::this_thread::yield();
  }
  producer.join();
  queue.pop_all(received);
  expect_values(received, sent,
                {.rule = "wrong-result",
                 .message = "the consumer did not get the items that the producer added",
                 .at = "ResultQueue"});
}

}  // namespace hostside::grading::result_queue_grader
