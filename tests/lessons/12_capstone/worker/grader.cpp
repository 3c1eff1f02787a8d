#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/12_capstone/jobs.hpp"
#include "tests/lessons/12_capstone/worker/adapter.hpp"

namespace hostside::grading::worker_grader {
namespace {

using Calls = exercises::worker::Calls;

struct RunningWorker {
  RunningWorker(const Calls& answer, unsigned blocks, unsigned slot_count)
      : calls(answer), capacity(slot_count) {
    use_primary_context();
    slots = mapped_array<Slot>(capacity);
    stop_flag = mapped_array<unsigned>(1);
    calls.launch(blocks, slots, capacity, stop_flag);
  }

  [[nodiscard]] Slot& slot(Ticket ticket) const { return slots[ticket % capacity]; }
  void post(Ticket ticket, const Job& job) const { calls.post(slot(ticket), ticket, job); }

  void await(Ticket ticket, const Mistake& never) const {
    complete(
        [&] {
          while (calls.done(slot(ticket)) < ticket) query_and_yield();
        },
        never);
  }

  void expect_result(Ticket ticket, const Job& job) const {
    await(ticket, job_never_done(ticket - 1, "serve"));
    expect_counts(calls.counts(slot(ticket)), job, ticket - 1, "serve");
  }

  void stop() const {
    calls.raise(stop_flag);
    Attempt wait([] { cuCtxSynchronize(); });
    expect(wait.returns(), {.rule = "never-stops",
                            .message = "*stop is set, but the kernel still waits for a job",
                            .why = "A loop can stop only if it reads the stop flag.",
                            .at = "wait_for_job"});
  }

  const Calls& calls;
  unsigned capacity;
  Slot* slots = nullptr;
  unsigned* stop_flag = nullptr;
};

}  // namespace

GRADE(worker, "does a job once, and then waits for the next", "blocks-that-take-turns") {
  // With one slot, the next job's place still holds this one.
  const RunningWorker worker(answer(), 1, 1);
  worker.post(1, random_jobs(1)[0]);
  worker.await(1, job_never_done(0, "serve"));
  if (const auto kernel = live_kernel()) {
    const auto sleeps = simulator().activity(kernel->id).sleeps;
    let_it_poll(*kernel, 1000);
    expect(simulator().activity(kernel->id).sleeps > sleeps ||
               std::atomic_ref(worker.slot(1).done).load() > 1 || !live_kernel(),
           {.rule = "no-back-off",
            .message = "the idle kernel polled 1000 times and never slept",
            .why = "Each read of mapped memory crosses the bus, and the jobs need that bus too.",
            .at = "wait_for_job"});
  } else {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  expect(std::atomic_ref(worker.slot(1).done).load() == 1,
         {.rule = "stale-job",
          .message = "set `done` to a ticket that was never posted",
          .why = "After the first lap, every slot holds an old ticket and an old job.",
          .at = "wait_for_job"});
  expect(cuStreamQuery(nullptr) == CUDA_ERROR_NOT_READY,
         {.rule = "left-early", .message = "the kernel ended before *stop was set", .at = "serve"});
  worker.stop();
}

GRADE(worker, "the blocks share the tickets", "blocks-that-take-turns") {
  constexpr unsigned blocks = 3;
  const RunningWorker worker(answer(), blocks, 8);
  const std::vector<Job> jobs = random_jobs(blocks);
  // A late job stands for a slow one.
  for (Ticket ticket = blocks; ticket > 0; --ticket) {
    worker.post(ticket, jobs[ticket - 1]);
    worker.await(
        ticket,
        {.rule = "blocks-do-not-share",
         .message = fmt::format(
             "with {} blocks, no block did ticket {} while the earlier tickets were delayed",
             blocks, ticket),
         .why = "A small job spends most of its time crossing the bus. If each block takes "
                "different tickets, several jobs cross the bus at the same time.",
         .at = "serve"});
  }
  worker.stop();
}

GRADE(worker, "counts every job, over several laps", "blocks-that-take-turns") {
  constexpr unsigned capacity = 5;
  const RunningWorker worker(answer(), 3, capacity);
  const std::vector<Job> jobs = random_jobs(23);
  for (Ticket ticket = 1; ticket <= jobs.size() + capacity; ++ticket) {
    if (ticket > capacity) worker.expect_result(ticket - capacity, jobs[ticket - capacity - 1]);
    if (ticket <= jobs.size()) worker.post(ticket, jobs[ticket - 1]);
  }
  worker.stop();
}

GRADE(worker, "one thread polls, and the kernel ends at its deadline when no job comes",
      "blocks-that-take-turns", "[sim]") {
  const RunningWorker worker(answer(), 1, 2);
  const sim::Operation kernel = answer_kernels().at(0);
  const Job job = random_jobs(1)[0];
  expect_busy_kernel_stays(kernel, 1, "wait_for_job", [&](Ticket ticket) {
    worker.post(ticket, job);
    while (answer().done(worker.slot(ticket)) < ticket) query_and_yield();
  });
  expect_one_thread_polls(kernel, "wait_for_job");
  expect_deadline(kernel, 1, "wait_for_job");
}

}  // namespace hostside::grading::worker_grader
