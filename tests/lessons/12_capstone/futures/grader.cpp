#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/12_capstone/futures/adapter.hpp"
#include "tests/lessons/12_capstone/futures/slow_job.hpp"
#include "tests/lessons/12_capstone/futures/slow_result.hpp"
#include "tests/lessons/12_capstone/held_server.hpp"

namespace hostside::grading::futures_grader {

GRADE(futures, "returns at once, and each future gets its own result", "a-future-for-each-job") {
  const HeldServer server(answer().server, 8);
  const std::vector<Job> jobs = random_jobs(5);
  const std::vector<Getter> futures = server.submit_all(jobs);
  expect_launches_at_most(1);
  server.release();
  expect_results(futures, jobs);
  server.destroy();
}

GRADE(futures, "throws if the ring is full, and reuses a finished job's slot",
      "a-future-for-each-job") {
  const HeldServer server(answer().server, 2);
  const std::vector<Job> jobs = random_jobs(3);
  std::vector<Getter> futures = server.submit_all({jobs[0], jobs[1]});
  const auto try_submit = [&] {
    try {
      futures.push_back(server.submit(jobs[2]));
    } catch (const std::length_error&) {
      return false;
    }
    return true;
  };
  const Mistake unnoticed{
      .rule = "full-ring-unnoticed",
      .message = "a third job for a ring of two did not throw std::length_error",
      .why = "try_push returns false when it has not accepted the job.",
      .at = "submit"};
  bool taken = false;
  complete([&] { taken = try_submit(); }, unnoticed);
  expect(!taken, unnoticed);

  server.release();
  complete(
      [&] {
        while (!try_submit()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      },
      {.rule = "never-makes-room",
       .message = "both jobs are done, and submit() still finds the ring full",
       .why = "A slot is free only after its result is popped. The caller may not call get() for a "
              "long time.",
       .at = "submit"});
  expect_results(futures, jobs);
  server.destroy();
}

GRADE(futures, "no job is lost when a thread is interrupted in submit", "a-future-for-each-job") {
  const HeldServer server(answer().server, 8);
  const std::vector<Job> jobs = random_jobs(2);
  const Mistake unsafe{.rule = "submit-not-thread-safe",
                       .message =
                           "one thread called submit() while another was in the middle of "
                           "submit(), and one of them did not get its own result",
                       .why =
                           "Only one thread at a time may use the ring. Two threads that push "
                           "together take the same ticket.",
                       .at = "submit"};
  std::vector<Getter> futures(2);
  const SlowJob slow(jobs[0]);
  Attempt first([&] { futures[0] = server.submit(SlowJob::get()); });
  first.returns(SlowJob::is_being_read);
  Attempt second([&] { futures[1] = server.submit(jobs[1]); });
  second.returns_early();
  SlowJob::release();
  expect_return(first, unsafe);
  expect_return(second, unsafe);

  server.release();
  for (const std::size_t i : {1, 0}) {
    Counts counts{};
    complete([&] { counts = futures[i](); }, unsafe);
    expect(counts == counts_of(jobs[i]), unsafe);
  }
  server.destroy();
}

GRADE(futures, "no results are swapped when a thread is interrupted in get",
      "a-future-for-each-job", "[sim]") {
  const HeldServer server(answer().server, 8);
  const std::vector<Job> jobs = random_jobs(2);
  const std::vector<Getter> futures = server.submit_all(jobs);
  const Mistake unsafe{.rule = "collect-not-thread-safe",
                       .message =
                           "one thread collected while another was in the middle of collecting, "
                           "and one of them did not get its own result",
                       .why =
                           "Popping a result and setting the oldest promise must be one step. A "
                           "thread that runs between them gives the next result to that promise.",
                       .at = "collect"};
  std::vector<Counts> counts(2);
  const SlowResult slow;
  server.release();
  Attempt first([&] { counts[0] = futures[0](); });
  first.returns(SlowResult::is_being_read);
  Attempt second([&] { counts[1] = futures[1](); });
  second.returns_early();
  SlowResult::release();
  expect_return(first, unsafe);
  expect_return(second, unsafe);
  expect(counts[0] == counts_of(jobs[0]) && counts[1] == counts_of(jobs[1]), unsafe);
  server.destroy();
}

GRADE(futures, "the ring and the promises change together, with no unlock between",
      "a-future-for-each-job", "[sim]") {
  expect_steps_locked_together(answer().server);
}

GRADE(futures, "a job that ends during one submit frees a slot for the next submit",
      "a-future-for-each-job", "[sim]") {
  const HeldServer server(answer().server, 2);
  const std::vector<Job> jobs = random_jobs(3);
  std::vector<Getter> futures = server.submit_all({jobs[0]});
  futures.resize(jobs.size());
  const SlowJob slow(jobs[1]);
  Attempt first([&] { futures[1] = server.submit(SlowJob::get()); });
  first.returns(SlowJob::is_being_read);
  server.release();
  settle();
  Attempt second([&] { futures[2] = server.submit(jobs[2]); });
  second.returns_early();
  SlowJob::release();
  const Mistake no_room{.rule = "never-makes-room",
                        .message =
                            "the oldest job was done, but a submit() that started during another "
                            "submit() did not succeed",
                        .why =
                            "The thread that holds the lock may not be collecting. Collect in this "
                            "thread too, before you decide that the ring is full.",
                        .at = "submit"};
  expect_return(first, no_room);
  expect(second.returns() && !second.error(), no_room);
  expect_results(futures, jobs);
  server.destroy();
}

GRADE(futures, "a thread that waits blocks no other thread", "a-future-for-each-job") {
  expect_waiter_holds_up_nobody(answer().server);
}

GRADE(futures, "serves four threads at once", "a-future-for-each-job") {
  expect_crowd_served(HeldServer(answer().server, 64), 16);
}

}  // namespace hostside::grading::futures_grader
