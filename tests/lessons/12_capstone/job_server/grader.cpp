#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "common/cuda/error.hpp"
#include "common/grading/grading.hpp"
#include "tests/lessons/12_capstone/held_server.hpp"
#include "tests/lessons/12_capstone/job_server/adapter.hpp"
#include "tests/lessons/12_capstone/kernels.hpp"

namespace hostside::grading::job_server_grader {
namespace {

bool is_refused(const HeldServer& server, const Job& job) {
  try {
    static_cast<void>(server.submit(job));
  } catch (const std::logic_error&) {
    return true;
  }
  return false;
}

Mistake close_hangs() {
  return {.rule = "never-stops",
          .message = "the shutdown never ended",
          .why = "close() waits for results, and there may be no other thread that collects them.",
          .at = "close"};
}

void expect_fault_reported(Attempt& attempt, const std::string& what) {
  expect(attempt.returns(),
         {.rule = "waits-for-dead-worker",
          .message = fmt::format("the GPU has faulted, and {} is still waiting", what),
          .why = "A kernel that has died finishes no more jobs. The thread that notices this must "
                 "give the error to every waiting job, and to every later submit().",
          .at = "collect"});
  const std::string error = attempt.error().value_or("no exception");
  expect(error.find("ILLEGAL_ADDRESS") != std::string::npos ||
             error.find("IllegalAddress") != std::string::npos,
         {.rule = "error-lost",
          .message = fmt::format(
              "the GPU has faulted, but {} did not report that fault. It gave: {}", what, error),
          .why = "The caller needs the kernel's own error. std::current_exception() lets you store "
                 "that error.",
          .at = "collect"});
}

/// Lets the server's kernel run until it meets its deadline.
void let_worker_end(const HeldServer& server) {
  server.release();
  if (const auto kernel = live_kernel()) ends_in_time(*kernel, 1);
}

/// It need not throw: a server may launch its worker again.
void expect_end_reported(Attempt& attempt, const std::string& what, const char* at) {
  expect(attempt.returns(),
         {.rule = "waits-for-dead-worker",
          .message = fmt::format("the kernel reached its deadline, and {} is still waiting", what),
          .why = "Each wait must check the worker itself. There may be no other thread to do it.",
          .at = at});
  const std::string error = attempt.error().value_or("");
  expect(error.empty() || error.find("the worker has ended") != std::string::npos,
         {.rule = "error-lost",
          .message = fmt::format("the kernel reached its deadline, and {} threw: {}", what, error),
          .why = "The caller needs the exception from Worker::check(), whatever its type is.",
          .at = at});
}

void expect_result_or_end(const Getter& future, const Job& job, std::size_t index) {
  Counts counts{};
  Attempt get([&] { counts = future(); });
  expect_end_reported(get, "get()", "collect");
  if (!get.error()) expect_counts(counts, job, index, "collect");
}

}  // namespace

GRADE(job_server, "a full ring makes submit wait for a free slot", "back-pressure") {
  const HeldServer server(answer().server, 3);
  const std::vector<Job> jobs = random_jobs(4);
  std::vector<Getter> futures = server.submit_all({jobs.begin(), jobs.end() - 1});
  Attempt extra([&] { futures.push_back(server.submit(jobs.back())); });
  if (extra.returns_early()) {
    reject({.rule = "no-back-pressure",
            .message = "with the ring full, submit() " +
                       (extra.error() ? "threw: " + *extra.error() : "returned without waiting"),
            .why = "A caller that is faster than the GPU must wait. Otherwise jobs are lost, or "
                   "the list of jobs grows without limit.",
            .at = "submit"});
  }
  server.release();
  expect_return(
      extra, {.rule = "never-makes-room",
              .message = "the jobs in the ring are done, but submit() still waits for a free slot",
              .why = "A slot is free only after its result is popped. The thread that waits in "
                     "submit() may be the only thread, so no get() will pop for it.",
              .at = "submit"});
  expect_results(futures, jobs);
  server.destroy();
}

GRADE(job_server, "accepted jobs are finished before the server is destroyed", "shutting-down") {
  const HeldServer server(answer().server, 8);
  const std::vector<Job> jobs = random_jobs(7);
  const std::vector<Getter> futures = server.submit_all(jobs);
  Attempt destructor([&] { answer().server.destroy(server.get()); });
  destructor.returns_early();
  server.release();
  expect_return(destructor, close_hangs());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Counts counts{};
    Attempt get([&] { counts = futures[i](); });
    expect(get.returns() && !get.error(),
           {.rule = "job-lost",
            .message = fmt::format(
                "job {} was accepted, but had no result after the server was destroyed", i + 1),
            .why = "Stopping the kernel sets no promise. Collect all the results first.",
            .at = "close"});
    expect_counts(counts, jobs[i], i, "close");
  }
  expect_no_leaks();
}

GRADE(job_server, "close refuses new jobs, and jobs that wait for a slot", "shutting-down") {
  const HeldServer server(answer().server, 2);
  const std::vector<Job> jobs = random_jobs(3);
  const std::vector<Getter> futures = server.submit_all({jobs[0], jobs[1]});
  bool refused = false;
  Attempt waiting([&] { refused = is_refused(server, jobs[2]); });
  waiting.returns_early();
  Attempt close([&] { answer().close(server.get()); });
  expect_return(
      waiting, {.rule = "close-cannot-interrupt",
                .message = "close() was called, but a submit() that waits for a slot did not throw",
                .why = "close() must refuse jobs before it waits. A waiting submit() must release "
                       "the lock, and must check in each round whether the server is closed.",
                .at = "submit"});
  const Mistake accepted{.rule = "accepted-after-close",
                         .message = "submit() threw no std::logic_error after close()",
                         .why = "No kernel will ever do that job.",
                         .at = "submit"};
  expect(refused, accepted);

  server.release();
  expect_return(close, close_hangs());
  expect(cuStreamQuery(server.stream()) == CUDA_SUCCESS,
         {.rule = "kernel-still-running",
          .message = "close() returned, and the kernel is still running",
          .why = "After close(), the caller may free memory or synchronise. Both would wait for "
                 "that kernel.",
          .at = "close"});
  complete([&] { refused = is_refused(server, jobs[2]); }, accepted);
  expect(refused, accepted);
  expect_results(futures, jobs);
  server.destroy();
}

GRADE(job_server, "a second close waits too", "shutting-down") {
  const HeldServer server(answer().server, 2);
  const std::vector<Job> jobs = random_jobs(2);
  const std::vector<Getter> futures = server.submit_all(jobs);
  Attempt first([&] { answer().close(server.get()); });
  Attempt second([&] { answer().close(server.get()); });
  expect(!first.returns_early() && !second.returns_early(),
         {.rule = "close-returns-early",
          .message = "two threads called close(), and one returned before the jobs were done",
          .why = "Each caller of close() relies on the end of the kernel, even if another thread "
                 "called close() first.",
          .at = "close"});
  server.release();
  expect_return(first, close_hangs());
  expect_return(second, close_hangs());
  expect_results(futures, jobs);
  server.destroy();
}

GRADE(job_server, "a job that is submitted during close is refused or done", "shutting-down",
      "[sim]") {
  const Job job = random_jobs(1)[0];
  with_each_lock_slow([&](SlowLock& lock) {
    const HeldServer server(answer().server, 2);
    server.release();
    Getter future;
    const auto submit = [&] {
      try {
        future = server.submit(job);
      } catch (const std::logic_error&) {
        future = nullptr;
      }
    };
    const Mistake accepted{
        .rule = "accepted-after-close",
        .message =
            "close() ran in the middle of a submit(), and the job was neither refused nor done",
        .why =
            "Testing `closed_` and pushing the job must be one step. Do not unlock between them.",
        .at = "submit"};
    lock.interleave(submit, [&] { answer().close(server.get()); }, accepted);
    if (future) {
      Attempt get([&] { future(); });
      expect(get.returns() && !get.error(), accepted);
    }
    server.destroy();
  });
}

GRADE(job_server, "every waiting thread learns of a fault", "when-the-worker-dies", "[faults]") {
  tolerate("illegal-address");
  const HeldServer server(answer().server, 2, launch_fault);
  const std::vector<Job> jobs = random_jobs(3);
  const std::vector<Getter> futures = server.submit_all({jobs[0], jobs[1]});
  Attempt waiting([&] { server.submit(jobs[2])(); });
  waiting.returns_early();
  server.release();
  for (const Getter& future : futures) {
    bool is_cuda_error = false;
    Attempt get([&] {
      try {
        future();
      } catch (const CudaError&) {
        is_cuda_error = true;
        throw;
      }
    });
    expect_fault_reported(get, "get()");
    expect(
        is_cuda_error,
        {.rule = "error-lost",
         .message = "the GPU has faulted, and get() threw something other than hostside::CudaError",
         .why = "If you copy an exception as its base class, its type is lost. "
                "std::current_exception() keeps the type.",
         .at = "collect"});
  }
  expect_fault_reported(waiting, "a submit() that waited for a slot");
  Attempt later([&] { static_cast<void>(server.submit(jobs[2])); });
  expect_fault_reported(later, "a later submit()");
  complete([&] { answer().close(server.get()); }, close_hangs());
  server.destroy();
}

GRADE(job_server, "each wait notices a kernel that has reached its deadline",
      "when-the-worker-dies", "[sim]") {
  enum class Wait { in_get, in_submit, in_close };
  for (const Wait wait : {Wait::in_get, Wait::in_submit, Wait::in_close}) {
    const HeldServer server(answer().server, 2);
    let_worker_end(server);
    const std::vector<Job> jobs = random_jobs(wait == Wait::in_submit ? 3 : 1);
    std::vector<Getter> futures;
    Attempt submit([&] {
      for (const Job& job : jobs) futures.push_back(server.submit(job));
    });
    expect_end_reported(submit, "submit()", "submit");
    if (wait == Wait::in_get && !futures.empty()) {
      expect_result_or_end(futures[0], jobs[0], 0);
      futures.clear();
    }
    Attempt close([&] { answer().close(server.get()); });
    expect_end_reported(close, "close()", "close");
    expect(!close.error(),
           {.rule = "close-throws",
            .message =
                "the kernel reached its deadline, and close() threw: " + close.error().value_or(""),
            .why = "The destructor calls close(), so close() must not throw. Worker::check() "
                   "throws two types of exception. Give both types to the futures.",
            .at = "close"});
    server.destroy();
    for (std::size_t i = 0; i < futures.size(); ++i) expect_result_or_end(futures[i], jobs[i], i);
  }
}

GRADE(job_server, "returns results that came just before the kernel ended", "when-the-worker-dies",
      "[sim]") {
  const HeldServer server(answer().server, 2);
  const std::vector<Job> jobs = random_jobs(2);
  const std::vector<Getter> futures = server.submit_all(jobs);
  // The kernel does both jobs and ends, all between a look at the ring and the query after it.
  std::atomic<bool> in_query{false};
  std::atomic<bool> ended{false};
  simulator().set_call_hook([&](const sim::Call& call) {
    if (is_answer_call(call, {"cuStreamQuery", "cuEventQuery"})) {
      in_query = true;
      while (!ended) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return CUDA_SUCCESS;
  });
  std::vector<Counts> counts(jobs.size());
  Attempt get([&] {
    for (std::size_t i = 0; i < jobs.size(); ++i) counts[i] = futures[i]();
  });
  get.returns([&] { return in_query.load(); });
  let_worker_end(server);
  ended = true;
  expect(get.returns(), job_never_done(0, "collect"));
  expect(!get.error(),
         {.rule = "last-result-lost",
          .message = "the kernel did its jobs and then ended, but get() threw: " +
                     get.error().value_or(""),
          .why = "The kernel continues to run between your last pop and your query. Pop every "
                 "finished result before you give the error to the other jobs.",
          .at = "collect"});
  for (std::size_t i = 0; i < jobs.size(); ++i) expect_counts(counts[i], jobs[i], i, "collect");
  server.destroy();
  simulator().set_call_hook(nullptr);
}

GRADE(job_server, "the ring and the promises change together, with no unlock between",
      "a-future-for-each-job", "[sim]") {
  expect_steps_locked_together(answer().server);
}

GRADE(job_server, "a thread that waits blocks no other thread", "a-future-for-each-job") {
  expect_waiter_holds_up_nobody(answer().server);
}

GRADE(job_server, "four threads share a ring of five", "back-pressure") {
  expect_crowd_served(HeldServer(answer().server, 5), 12);
}

}  // namespace hostside::grading::job_server_grader
