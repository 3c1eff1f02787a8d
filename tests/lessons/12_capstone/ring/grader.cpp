#include <atomic>
#include <optional>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/12_capstone/jobs.hpp"
#include "tests/lessons/12_capstone/kernels.hpp"
#include "tests/lessons/12_capstone/ring/adapter.hpp"

namespace hostside::grading::ring_grader {
namespace {

using Calls = exercises::ring::Calls;

/// A ring with no kernel: the test plays that part, and so chooses what finishes when.
struct HandDrivenRing {
  HandDrivenRing(const Calls& answer, unsigned slot_count)
      : calls(answer), capacity(slot_count), ring(calls.create(capacity)) {}

  [[nodiscard]] bool push(const Job& job) const {
    bool taken = false;
    complete([&] { taken = calls.push(ring, job); }, waits("try_push"));
    return taken;
  }

  [[nodiscard]] std::optional<Counts> pop() const {
    std::optional<Counts> counts;
    complete([&] { counts = calls.pop(ring); }, waits("try_pop"));
    return counts;
  }

  void push_with_room(const Job& job, unsigned in_ring) const {
    expect(push(job),
           {.rule = "refused-with-room",
            .message = fmt::format("refused a job with {} of {} slots in use", in_ring, capacity),
            .why = "Every slot can be used. With two counters that only grow, a full ring still "
                   "differs from an empty ring.",
            .at = "try_push"});
  }

  void finish(Ticket ticket) const {
    Slot& slot = calls.slots(ring)[ticket % capacity];
    expect(slot.posted == ticket && slot.job.size <= Job::most_bytes,
           {.rule = "job-not-posted",
            .message =
                fmt::format("`posted` in slot {} is {}, but the kernel waits there for ticket {}",
                            ticket % capacity, slot.posted, ticket),
            .at = "try_push"});
    slot.counts = counts_of(slot.job);
    slot.done = ticket;
  }

  void expect_result(const Job& job, std::size_t index) const {
    const std::optional<Counts> counts = pop();
    expect(counts.has_value(),
           {.rule = "result-not-popped",
            .message = fmt::format("returned nothing, although job {} is done", index + 1),
            .at = "try_pop"});
    expect_counts(counts.value_or(Counts{}), job, index, "try_pop");
  }

  static Mistake waits(const char* function) {
    return {.rule = "ring-waits",
            .message = fmt::format("{} waits for the kernel", function),
            .why =
                "The server calls this function while it holds a lock. So the function must check "
                "once and return.",
            .at = function};
  }

  const Calls& calls;
  unsigned capacity;
  void* ring;
};

std::vector<Counts> through_real_worker(const Calls& calls, const std::vector<Job>& jobs) {
  constexpr unsigned capacity = 5;
  void* const ring = calls.create(capacity);
  auto* const stop = mapped_array<unsigned>(1);
  launch_worker(3, calls.slots(ring), capacity, stop);
  std::vector<Counts> results;
  complete(
      [&] {
        for (std::size_t pushed = 0; results.size() < jobs.size(); query_and_yield()) {
          while (pushed < jobs.size() && calls.push(ring, jobs[pushed])) ++pushed;
          while (const auto counts = calls.pop(ring)) results.push_back(*counts);
        }
      },
      {.rule = "job-never-done",
       .message = "with a real kernel, the ring stopped making progress",
       .at = "try_push"});
  std::atomic_ref(*stop).store(1);
  must(cuCtxSynchronize());
  return results;
}

}  // namespace

GRADE(ring, "fills every slot, and no more", "a-ring-of-tickets") {
  use_primary_context();
  for (const unsigned capacity : {3U, 1U}) {
    const HandDrivenRing ring(answer(), capacity);
    const std::vector<Job> jobs = random_jobs(capacity + 1);
    for (unsigned i = 0; i < capacity; ++i) ring.push_with_room(jobs[i], i);
    for (const char* state : {"is not done", "is done, but not popped"}) {
      expect(!ring.push(jobs.back()),
             {.rule = "overwrote-live-slot",
              .message = fmt::format(
                  "accepted a job, although the ring is full and its oldest job {}", state),
              .why = "A slot is in use from its push until its pop. It first holds the job, and "
                     "then the result.",
              .at = "try_push"});
      ring.finish(1);
    }
    // The refused job must have left no trace, in a slot or in a counter.
    const Job& oldest = ring.calls.slots(ring.ring)[1 % capacity].job;
    expect(counts_of(oldest) == counts_of(jobs[0]),
           {.rule = "overwrote-live-slot",
            .message = "after try_push had refused a job, the oldest slot did not hold job 1",
            .why = "The kernel may still be reading that slot. Check that a slot is free before "
                   "you copy the job.",
            .at = "try_push"});
    for (unsigned i = 0; i <= capacity; ++i) {
      if (i == capacity) ring.push_with_room(jobs[i], 0);
      if (i > 0) ring.finish(i + 1);
      ring.expect_result(jobs[i], i);
    }
  }
}

GRADE(ring, "returns results in order, over several laps", "a-ring-of-tickets") {
  use_primary_context();
  constexpr unsigned capacity = 3;
  const HandDrivenRing ring(answer(), capacity);
  const std::vector<Job> jobs = random_jobs(8);
  const auto expect_nothing = [&](std::size_t index, const char* state) {
    expect(!ring.pop(),
           {.rule = "result-too-early",
            .message = fmt::format("returned a result while job {} {}", index + 1, state),
            .why = "After the first lap, every slot holds an old ticket and an old result.",
            .at = "try_pop"});
  };
  for (std::size_t i = 0; i < jobs.size(); i += 2) {
    expect_nothing(i, "had not been pushed");
    ring.push_with_room(jobs[i], 0);
    ring.push_with_room(jobs[i + 1], 1);
    ring.finish(i + 2);
    expect_nothing(i, "was not done");
    ring.finish(i + 1);
    for (const std::size_t index : {i, i + 1}) ring.expect_result(jobs[index], index);
  }
}

GRADE(ring, "works with a running kernel", "a-ring-of-tickets") {
  use_primary_context();
  const std::vector<Job> jobs = random_jobs(23);
  const std::vector<Counts> actual = through_real_worker(answer(), jobs);
  const std::vector<Counts> expected = through_real_worker(reference(), jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    REQUIRE(expected[i] == counts_of(jobs[i]));
    expect_counts(actual[i], jobs[i], i, "try_pop");
  }
}

}  // namespace hostside::grading::ring_grader
