#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/12_capstone/jobs.hpp"
#include "tests/lessons/12_capstone/server_calls.hpp"
#include "tests/lessons/12_capstone/slow_lock.hpp"

namespace hostside::grading {

using exercises::Getter;

/// An answer's server, whose kernel cannot start until release(). A StreamGate would not do: it
/// gives way to a thread that waits, and waiting threads are what these tests are about.
class HeldServer {
 public:
  /// `before` may queue work that is to run ahead of the kernel.
  HeldServer(const exercises::ServerCalls& calls, unsigned capacity,
             const std::function<void(cudaStream_t)>& before = {})
      : calls_(calls) {
    use_primary_context();
    start_runtime();
    gate_ = mapped_array<std::uint32_t>(1);
    must(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
    must(cuStreamWaitValue32(stream_, reinterpret_cast<CUdeviceptr>(gate_), 1,
                             CU_STREAM_WAIT_VALUE_EQ));
    if (before) before(stream_);
    complete([&] { server_ = calls.create(capacity, stream_); }, never_starts("Server"));
  }

  void release() const { std::atomic_ref(*gate_).store(1); }
  [[nodiscard]] void* get() const { return server_; }
  [[nodiscard]] CUstream stream() const { return stream_; }
  [[nodiscard]] Getter submit(const Job& job) const { return calls_.submit(server_, job); }

  /// For a ring that has room: this must return even while the kernel is held.
  [[nodiscard]] std::vector<Getter> submit_all(const std::vector<Job>& jobs) const {
    std::vector<Getter> futures;
    complete(
        [&] {
          for (const Job& job : jobs) futures.push_back(submit(job));
        },
        {.rule = "submit-waits",
         .message = "submit() does not return, although the ring has a free slot",
         .why = "Perhaps submit() waits for the GPU, which only get() should do. Or perhaps it "
                "waits for itself: a thread that holds a std::mutex must not call a function that "
                "locks that mutex again.",
         .at = "submit"});
    return futures;
  }

  void destroy() const {
    complete([&] { calls_.destroy(server_); }, never_stops("Server"));
  }

 private:
  const exercises::ServerCalls& calls_;
  std::uint32_t* gate_ = nullptr;
  CUstream stream_ = nullptr;
  void* server_ = nullptr;
};

/// Asks the newest future first.
inline void expect_results(const std::vector<Getter>& futures, const std::vector<Job>& jobs) {
  for (std::size_t i = futures.size(); i-- > 0;) {
    Counts counts{};
    Attempt get([&] { counts = futures[i](); });
    expect(get.returns(), job_never_done(i, "collect"));
    expect(!get.error(), {.rule = "job-lost",
                          .message = fmt::format("the future of job {} threw: {}", i + 1,
                                                 get.error().value_or("")),
                          .why = "The server must store each promise until the job's result comes.",
                          .at = "submit"});
    expect_counts(counts, jobs[i], i, "collect");
  }
}

inline void expect_waiter_holds_up_nobody(const exercises::ServerCalls& calls) {
  const HeldServer server(calls, 8);
  const std::vector<Job> jobs = random_jobs(2);
  const Getter first = server.submit_all({jobs[0]}).front();
  Counts counts{};
  Attempt waiter([&] { counts = first(); });
  expect(!waiter.returns_early(), {.rule = "result-too-early",
                                   .message = "get() returned before the kernel had started",
                                   .at = "collect"});
  warn_unless_it_queries(waiter, "collect");
  Getter second;
  complete(
      [&] { second = server.submit(jobs[1]); },
      {.rule = "lock-held-while-waiting",
       .message = "while one thread waits in get(), another cannot submit",
       .why = "If a thread holds the lock until the GPU replies, only one job can run at a time.",
       .at = "collect"});
  server.release();
  expect_return(waiter, job_never_done(0, "collect"));
  expect_counts(counts, jobs[0], 0, "collect");
  expect_results({second}, {jobs[1]});
  server.destroy();
}

/// A second thread comes between any two locks of a submit(), and then of a get().
inline void expect_steps_locked_together(const exercises::ServerCalls& calls) {
  const std::vector<Job> jobs = random_jobs(2);
  with_each_lock_slow([&](SlowLock& lock) {
    const Mistake unsafe{
        .rule = "submit-not-thread-safe",
        .message =
            "one thread called submit() between two locks in another thread's submit(), and one of "
            "them did not get its own result",
        .why =
            "Pushing a job and adding its promise must be one step. If you unlock between them, "
            "the promises can be in a different order from the tickets.",
        .at = "submit"};
    const HeldServer server(calls, 8);
    std::vector<Getter> futures(2);
    lock.interleave([&] { futures[0] = server.submit(jobs[0]); },
                    [&] { futures[1] = server.submit(jobs[1]); }, unsafe);
    server.release();
    for (const std::size_t i : {1, 0}) {
      Counts counts{};
      complete([&] { counts = futures[i](); }, unsafe);
      expect(counts == counts_of(jobs[i]), unsafe);
    }
    server.destroy();
  });
  with_each_lock_slow([&](SlowLock& lock) {
    const Mistake unsafe{.rule = "collect-not-thread-safe",
                         .message =
                             "one thread collected between two locks in another thread's get(), "
                             "and one of them did not get its own result",
                         .why =
                             "Popping a result and taking the oldest promise must be one step. If "
                             "you unlock between them, that promise can get the next result.",
                         .at = "collect"};
    const HeldServer server(calls, 8);
    const std::vector<Getter> futures = server.submit_all(jobs);
    server.release();
    settle();
    std::vector<Counts> counts(2);
    lock.interleave([&] { counts[0] = futures[0](); }, [&] { counts[1] = futures[1](); }, unsafe);
    expect(counts[0] == counts_of(jobs[0]) && counts[1] == counts_of(jobs[1]), unsafe);
    server.destroy();
  });
}

/// Four threads each submit `each` jobs and then ask for them. It ends the server's life.
inline void expect_crowd_served(const HeldServer& server, std::size_t each) {
  constexpr std::size_t threads = 4;
  const std::vector<Job> jobs = random_jobs(threads * each);
  std::vector<Counts> results(jobs.size());
  server.release();
  std::deque<Attempt> crowd;
  for (std::size_t first = 0; first < jobs.size(); first += each) {
    crowd.emplace_back([&, first] {
      std::vector<Getter> futures;
      futures.reserve(each);
      for (std::size_t i = 0; i < each; ++i) futures.push_back(server.submit(jobs[first + i]));
      for (std::size_t i = 0; i < each; ++i) results[first + i] = futures[i]();
    });
  }
  for (Attempt& thread : crowd) {
    expect_return(thread,
                  {.rule = "job-never-done",
                   .message = "four threads submitted jobs, and one of them never got its results",
                   .why = "The ring and the promises must change together, under one lock.",
                   .at = "submit"});
  }
  for (std::size_t i = 0; i < jobs.size(); ++i) expect_counts(results[i], jobs[i], i, "submit");
  server.destroy();
  expect_launches_at_most(1);
  if (can_check("that the kernel does the jobs")) {
    const auto kernels = answer_kernels();
    expect(
        !kernels.empty() && simulator().activity(kernels[0].id).global_writes >= jobs.size(),
        {.rule = "kernel-not-used", .message = "the kernel did not do the jobs", .at = "submit"});
  }
  expect_no_leaks();
}

}  // namespace hostside::grading
