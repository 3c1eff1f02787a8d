#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/11_persistent_kernels/byte_counter/adapter.hpp"
#include "tests/lessons/11_persistent_kernels/held_kernel.hpp"

namespace hostside::grading::byte_counter_grader {
namespace {

using exercises::byte_counter::Calls;
using exercises::byte_counter::Packet;
using exercises::byte_counter::Totals;

constexpr std::size_t byte_values = 256;
constexpr std::size_t largest_packet = 65535;
constexpr unsigned one_minute = 60;

Packet random_packet(std::size_t size) { return random_values<unsigned char>(size, 0, 255); }

Mistake wrong_counts() {
  return {.rule = "wrong-result",
          .message = "add() did not return the counts of this counter's packets",
          .at = "add"};
}

/// A ByteCounter, and the counts that it should have.
class CheckedCounter {
 public:
  CheckedCounter(const Calls& calls, unsigned idle_seconds) : calls_(calls) {
    complete([&] { counter_ = calls.start(idle_seconds); }, never_starts("ByteCounter"));
    expect_no_managed_memory();
  }

  /// `meanwhile` runs on this thread while another thread is in add().
  Totals add(const Packet& packet, const std::function<void(Attempt&)>& meanwhile = {}) {
    for (const unsigned char byte : packet) ++expected_[byte];
    Totals counts;
    Attempt adding([&] { counts = calls_.add(counter_, packet); });
    if (meanwhile) meanwhile(adding);
    expect_return(adding, task_never_done(++packets_, "add"));
    return counts;
  }

  void add_and_check(std::size_t size, const Mistake& wrong = wrong_counts()) {
    const Totals counts = add(random_packet(size));
    expect_values(counts, expected_, wrong);
  }

  void stop() const {
    const EarlyFreeWatch frees;
    complete([&] { calls_.stop(counter_); }, never_stops("ByteCounter"));
    frees.expect_none();
  }

  [[nodiscard]] void* get() const { return counter_; }
  [[nodiscard]] const Totals& expected() const { return expected_; }

 private:
  const Calls& calls_;
  void* counter_ = nullptr;
  Totals expected_ = Totals(byte_values);
  int packets_ = 0;
};

std::vector<Totals> count_all(const Calls& calls, const std::vector<Packet>& packets) {
  CheckedCounter counter(calls, one_minute);
  std::vector<Totals> results;
  results.reserve(packets.size());
  for (const Packet& packet : packets) results.push_back(counter.add(packet));
  counter.stop();
  return results;
}

/// Sends no packet until the kernel has ended. Its limit must be one second.
void let_kernel_end() {
  if (const auto kernel = live_kernel()) {
    // The wait must have begun, or its deadline would count from the moved clock.
    let_it_poll(*kernel, 1000);
    skip_time(std::chrono::seconds(2));
  }
  Attempt wait([] { cuCtxSynchronize(); });
  expect(wait.returns(),
         {.rule = "no-deadline",
          .message = "no packet came for longer than idle_seconds, but the kernel did not end",
          .why = "An idle kernel must end, so that the GPU is free for other work.",
          .at = "serve"});
}

/// Adds a packet while no kernel is running. The new kernel starts only when the host is about to
/// query, and that query is held until the kernel has replied and ended.
Totals add_with_slow_host(CheckedCounter& counter, const Packet& packet) {
  std::atomic<bool> at_query{false};
  std::atomic<bool> may_query{false};
  HeldKernel held([&] {
    at_query = true;
    while (!may_query) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  return counter.add(packet, [&](Attempt& adding) {
    adding.returns([&] { return at_query.load(); });
    held.release();
    // An answer that makes no query has no such moment.
    if (const auto kernel = live_kernel(); kernel && at_query) {
      ends_in_time(*kernel, 100);
      let_kernel_end();
    }
    may_query = true;
  });
}

}  // namespace

GRADE(byte_counter, "counts small packets", "the-scope-of-a-fence") {
  on_each_device([&] {
    const std::vector<Packet> packets = {random_packet(700), Packet(), random_packet(1),
                                         Packet(1500, 255)};
    const std::vector<Totals> actual = count_all(answer(), packets);
    const std::vector<Totals> of_reference = count_all(reference(), packets);
    Totals on_host(byte_values);
    for (std::size_t i = 0; i < packets.size(); ++i) {
      for (const unsigned char byte : packets[i]) ++on_host[byte];
      expect_like_reference(actual[i], of_reference[i], on_host, wrong_counts());
    }
  });
}

GRADE(byte_counter, "counts packets of every size with one launch",
      "calls-that-wait-for-the-kernel") {
  use_primary_context();
  CheckedCounter counter(answer(), one_minute);
  for (const std::size_t size : {std::size_t{60}, random_between<std::size_t>(1501, 9000),
                                 largest_packet, std::size_t{300}}) {
    counter.add_and_check(size);
  }
  expect_launches_at_most(1);
  counter.stop();
  expect_no_leaks();
}

GRADE(byte_counter, "keeps its counts through a time with no packets", "hunt-the-byte-counter") {
  use_primary_context();
  const Mistake forgotten{
      .rule = "counts-lost",
      .message = "after a time with no packets, the counts are wrong",
      .why =
          "The kernel ended while it was idle, and a new kernel served this packet. What does the "
          "new kernel know about the earlier packets?",
      .at = "add"};
  CheckedCounter counter(answer(), 1);
  counter.add_and_check(400);
  // Twice, so that the second new kernel must continue from the first new kernel.
  for (int pause = 0; pause < 2; ++pause) {
    let_kernel_end();
    counter.add_and_check(500, forgotten);
    counter.add_and_check(200, forgotten);
  }
  let_kernel_end();
  counter.stop();
  expect_no_leaks();
}

GRADE(byte_counter, "counts a packet once if the kernel replies and ends just before a query",
      "when-the-kernel-dies", "[sim]") {
  use_primary_context();
  const Mistake miscounted{
      .rule = "last-reply-miscounted",
      .message = "the counts are wrong after a kernel replied and ended just before a query",
      .why =
          "The grader paused the host between its read of the flag and its query. A kernel that "
          "has ended may already have counted the newest packet.",
      .at = "add"};
  CheckedCounter counter(answer(), 1);
  counter.add_and_check(100);
  let_kernel_end();
  const Totals counts = add_with_slow_host(counter, random_packet(20));
  expect_values(counts, counter.expected(), miscounted);
  let_kernel_end();
  counter.add_and_check(100, miscounted);
  counter.stop();
}

GRADE(byte_counter, "a new counter starts at zero", "hunt-the-byte-counter") {
  use_primary_context();
  Mistake inherited = wrong_counts();
  inherited.why =
      "Each ByteCounter must start at zero. A __device__ variable or a static variable keeps its "
      "value after a ByteCounter is destroyed.";
  for (int i = 0; i < 2; ++i) {
    CheckedCounter counter(answer(), one_minute);
    counter.add_and_check(100, i == 0 ? wrong_counts() : inherited);
    counter.stop();
  }
}

GRADE(byte_counter, "refuses a packet that is too large", "hunt-the-byte-counter") {
  use_primary_context();
  CheckedCounter counter(answer(), one_minute);
  const Packet too_large(largest_packet + 1, 7);
  bool refused = false;
  complete(
      [&] {
        try {
          answer().add(counter.get(), too_large);
        } catch (const std::length_error&) {
          refused = true;
        }
      },
      task_never_done(1, "add"));
  expect(refused, {.rule = "large-packet-accepted",
                   .message = "add() did not throw std::length_error for a packet of 65,536 bytes",
                   .at = "add"});
  counter.add_and_check(100);
  counter.stop();
}

GRADE(byte_counter, "the kernel counts the bytes", "hunt-the-byte-counter", "[sim]") {
  use_primary_context();
  CheckedCounter counter(answer(), one_minute);
  counter.add_and_check(1400);
  std::uint64_t updates = 0;
  for (const sim::Operation& kernel : answer_kernels()) {
    const sim::KernelActivity activity = simulator().activity(kernel.id);
    updates += activity.shared_writes + activity.global_writes + activity.global_atomics;
  }
  // Polling writes nothing, and a kernel that counts must write each count at least once.
  expect(updates >= byte_values, {.rule = "kernel-not-used",
                                  .message = "no kernel counted the bytes of the packet",
                                  .at = "add"});
  counter.stop();
}

GRADE(byte_counter, "the kernel keeps running while packets come", "waiting-in-the-kernel",
      "[sim]") {
  use_primary_context();
  CheckedCounter counter(answer(), one_minute);
  const Packet packet = random_packet(10);
  counter.add(packet);
  const auto kernel = live_kernel();
  expect(
      kernel.has_value(),
      {.rule = "left-early", .message = "no kernel is running just after a packet", .at = "serve"});
  expect_busy_kernel_stays(*kernel, 1, "serve",
                           [&](unsigned) { answer().add(counter.get(), packet); });
  expect_launches_at_most(1);
  counter.stop();
}

}  // namespace hostside::grading::byte_counter_grader
